//! The functions of a plan, as SQLite calls them.

use std::collections::VecDeque;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use rusqlite::Connection;
use rusqlite::functions::{Aggregate, Context, FunctionFlags, WindowAggregate};
use rusqlite::types::Value as Cell;
use smallvec::SmallVec;

use super::Shared;
use crate::java::text::hash_code;
use crate::record::Value;
use crate::sql::Result;
use crate::sql::functions::Function;
use crate::sql::plan::{Callable, Plan};
use crate::sql::types::Type;

pub fn register(connection: &Connection, plan: &Plan, shared: &Arc<Shared>) -> Result<()> {
    const PURE: FunctionFlags = FunctionFlags::SQLITE_UTF8.union(FunctionFlags::SQLITE_DETERMINISTIC);
    for (at, callable) in plan.functions.values().enumerate() {
        let (name, shared) = (format!("f{at}"), shared.clone());
        match callable {
            Callable::Scalar(function) => {
                let (flags, function) =
                    (if function.random { FunctionFlags::SQLITE_UTF8 } else { PURE }, function.clone());
                connection.create_scalar_function(name.as_str(), -1, flags, move |context| {
                    call(&function, context, &shared).map_err(|error| shared.fail(error))
                })
            }
            Callable::Fold(function) => {
                let fold = Fold { function: function.clone(), shared, sliding: plan.sliding };
                connection.create_window_function(name.as_str(), 1, PURE, fold)
            }
            Callable::Gather(kind) => {
                connection.create_window_function(name.as_str(), 1, PURE, Gather { kind: kind.clone(), shared })
            }
            Callable::Bucket(kinds) => {
                let kinds = kinds.clone();
                connection.create_scalar_function(name.as_str(), -1, PURE, move |context| {
                    bucket(&kinds, context, &shared).map_err(|error| shared.fail(error))
                })
            }
        }?;
    }
    Ok(())
}

fn call(function: &Function, context: &Context, shared: &Shared) -> Result<Cell> {
    let mut arguments = SmallVec::<[Value; 4]>::new();
    for (at, kind) in function.parameters.iter().enumerate() {
        match shared.codec.decode(context.get_raw(at), kind)? {
            Value::Null => return Ok(Cell::Null),
            value => arguments.push(value),
        }
    }
    shared.codec.owned(&(function.body)(&arguments)?, &function.result)
}

/// Several keys hash as a Java list.
fn bucket(kinds: &[Type], context: &Context, shared: &Shared) -> Result<i64> {
    let mut hash = i32::from(kinds.len() > 1);
    for (at, kind) in kinds.iter().enumerate() {
        hash = hash.wrapping_mul(31).wrapping_add(java_hash(&shared.codec.decode(context.get_raw(at + 1), kind)?));
    }
    let (groups, hash) = (context.get::<i64>(0)? as u64, hash.cast_unsigned());
    let buckets = (groups * 4).div_ceil(3).max(16).next_power_of_two();
    Ok((u64::from(hash ^ (hash >> 16)) % buckets) as i64)
}

fn java_hash(value: &Value) -> i32 {
    let fold = |bits: u64| (bits ^ (bits >> 32)) as i32;
    match value {
        Value::String(text) => hash_code(text),
        Value::Boolean(true) => 1231,
        Value::Boolean(false) => 1237,
        Value::Byte(_) | Value::Short(_) | Value::Int(_) => value.as_long().unwrap_or_default() as i32,
        Value::Float(number) => number.to_bits().cast_signed(),
        Value::Double(number) => fold(number.to_bits()),
        Value::Long(number) => fold(number.cast_unsigned()),
        other => other.epoch_millis().map_or(0, |millis| fold(millis.cast_unsigned())),
    }
}

struct Fold {
    function: Function,
    shared: Arc<Shared>,
    /// Whether rows may leave a window again, so that the values in it must be kept.
    sliding: bool,
}

#[derive(Default)]
struct Folded {
    total: Value,
    kept: VecDeque<Value>,
}

type State = AssertUnwindSafe<Folded>;

impl Fold {
    fn add(&self, total: Value, value: Value) -> rusqlite::Result<Value> {
        match (total, value) {
            (Value::Null, only) | (only, Value::Null) => Ok(only),
            (total, value) => (self.function.body)(&[total, value]).map_err(|error| self.shared.fail(error)),
        }
    }
}

impl Aggregate<State, Cell> for Fold {
    fn init(&self, _: &mut Context) -> rusqlite::Result<State> {
        Ok(State::default())
    }

    fn step(&self, context: &mut Context, state: &mut State) -> rusqlite::Result<()> {
        let value = self.shared.codec.decode(context.get_raw(0), &self.function.result);
        let value = value.map_err(|error| self.shared.fail(error))?;
        if self.sliding {
            state.kept.push_back(value.clone());
        }
        state.total = self.add(std::mem::take(&mut state.total), value)?;
        Ok(())
    }

    fn finalize(&self, _: &mut Context, mut state: Option<State>) -> rusqlite::Result<Cell> {
        self.value(state.as_mut())
    }
}

impl WindowAggregate<State, Cell> for Fold {
    fn value(&self, state: Option<&mut State>) -> rusqlite::Result<Cell> {
        let total = state.map_or(&Value::Null, |state| &state.total);
        self.shared.codec.owned(total, &self.function.result).map_err(|error| self.shared.fail(error))
    }

    /// Adds up afresh, because subtracting would change the last digits of a floating-point sum.
    fn inverse(&self, _: &mut Context, state: &mut State) -> rusqlite::Result<()> {
        state.kept.pop_front();
        state.total = state.kept.iter().try_fold(Value::Null, |total, value| self.add(total, value.clone()))?;
        Ok(())
    }
}

struct Gather {
    kind: Type,
    shared: Arc<Shared>,
}

impl Aggregate<State, Cell> for Gather {
    fn init(&self, _: &mut Context) -> rusqlite::Result<State> {
        Ok(State::default())
    }

    fn step(&self, context: &mut Context, state: &mut State) -> rusqlite::Result<()> {
        let value = self.shared.codec.decode(context.get_raw(0), &self.kind);
        value.map(|value| state.kept.push_back(value)).map_err(|error| self.shared.fail(error))
    }

    fn finalize(&self, _: &mut Context, mut state: Option<State>) -> rusqlite::Result<Cell> {
        self.value(state.as_mut())
    }
}

impl WindowAggregate<State, Cell> for Gather {
    fn value(&self, state: Option<&mut State>) -> rusqlite::Result<Cell> {
        let items = state.map_or_else(Vec::new, |state| state.kept.iter().cloned().collect());
        self.shared.codec.owned(&Value::Array(items), &Type::Any).map_err(|error| self.shared.fail(error))
    }

    fn inverse(&self, _: &mut Context, state: &mut State) -> rusqlite::Result<()> {
        state.kept.pop_front();
        Ok(())
    }
}
