//! The functions that start an expression, and the one that evaluates another.

use std::net::IpAddr;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicI64, Ordering};

use super::prelude::*;
use super::uri;
use crate::expression::context::Scope;
use crate::expression::node::concatenate;
use crate::expression::parser::Parser;
use crate::expression::{MAX_NESTING, parameters::without_references};
use crate::flowfile::new_uuid;

/// How deep `evaluateELString` may call itself, and how often it may be called in one evaluation.
const MAX_REEVALUATION_DEPTH: usize = 10;
const MAX_REEVALUATIONS: usize = 10_000;

static NEXT_INT: AtomicI64 = AtomicI64::new(0);

// Each is looked up when it is first evaluated, so that validation asks no name server.
static HOSTNAME: LazyLock<Option<String>> = LazyLock::new(|| dns_lookup::get_hostname().ok());
static ADDRESS: LazyLock<Option<IpAddr>> =
    LazyLock::new(|| dns_lookup::lookup_host(HOSTNAME.as_ref()?).ok()?.min_by_key(IpAddr::is_ipv6));
static FULL_HOSTNAME: LazyLock<Option<String>> = LazyLock::new(|| dns_lookup::lookup_addr(ADDRESS.as_ref()?).ok());

pub const FUNCTIONS: &[Function] = &[
    Function::subjectless("literal", &[ANY], Type::String, |arguments| {
        Ok(arguments.value(0)?.text().unwrap_or(Text::new_static("null")).into())
    }),
    Function::subjectless("UUID", &[], Type::String, |_| Ok(new_uuid().into())),
    Function::subjectless("nextInt", &[], Type::WholeNumber, |_| Ok(NEXT_INT.fetch_add(1, Ordering::Relaxed).into())),
    Function::subjectless("random", &[], Type::WholeNumber, |_| Ok(fastrand::i64(0..).into())),
    Function::subjectless("thread", &[], Type::String, |_| Ok(std::thread::current().name().unwrap_or("main").into())),
    Function::subjectless("hostname", &[Kind::Only(&[Type::Boolean])], Type::String, hostname).needs(0),
    Function::subjectless("ip", &[], Type::String, |_| {
        Ok(ADDRESS.ok_or_else(|| EvalError::new("this machine's name has no address"))?.to_string().into())
    }),
    Function::subjectless("getStateValue", &[ANY], Type::String, |arguments| {
        Ok(arguments.text(0)?.and_then(|key| arguments.scope.context.state?(&key)).into())
    }),
    Function::subjectless("getUri", &[ANY; 7], Type::String, uri::get_uri),
    Function::new("evaluateELString", &[], Type::String, evaluate_string),
];

fn hostname(arguments: &Arguments) -> Result<Value> {
    let full = if arguments.value(0)?.boolean() == Some(true) { FULL_HOSTNAME.as_deref() } else { None };
    Ok(full.or(HOSTNAME.as_deref()).ok_or_else(|| EvalError::new("this machine has no name"))?.into())
}

fn evaluate_string(subject: Value, arguments: &Arguments) -> Result<Value> {
    let scope = Scope { depth: arguments.scope.depth + 1, ..*arguments.scope };
    scope.evaluations.set(scope.evaluations.get() + 1);
    if scope.depth > MAX_REEVALUATION_DEPTH || scope.evaluations.get() > MAX_REEVALUATIONS {
        return Err(EvalError::new(format_args!(
            "it is nested more than {MAX_REEVALUATION_DEPTH} deep, or called more than {MAX_REEVALUATIONS} times"
        )));
    }
    map_text(subject, |text| {
        // The smaller allowance for nesting bounds the stack.
        let parser = Parser { bindings: scope.bindings, depth: MAX_NESTING - MAX_NESTING / 5, is_data: true };
        let parts = parser.property(&without_references(text)).map_err(EvalError::new)?;
        Ok(concatenate(&parts, &scope, None)?.unwrap_or_default())
    })
}
