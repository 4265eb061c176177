//! Properties that take Expression Language.

use std::collections::HashMap;
use std::ops::Deref;
use std::sync::Arc;

use parking_lot::Mutex;

use super::{Cause, Config, Error, ExpressionScope, PropertySpec, Result, Setting, Value};
use crate::expression::{self, Expression};
use crate::flowfile::{Attributes, FlowFile, Text};

/// How many parsed results of one expression are remembered, where parsing is costly.
const REMEMBERED: usize = 64;

/// A property whose expressions see the FlowFile. It is compiled once, and a constant is parsed once.
pub struct Expr<T> {
    property: Text,
    expression: Expression,
    constant: Option<T>,
    remembered: Mutex<HashMap<Text, Arc<T>>>,
}

impl<T: Value> Expr<T> {
    pub fn eval(&self, file: &FlowFile) -> Result<T>
    where
        T: Clone,
    {
        Ok(match self.eval_with(file)? {
            Evaluated::Fresh(value) => value,
            shared => T::clone(&shared),
        })
    }

    /// Evaluates against a FlowFile, attributes or a context, without cloning the value, which suits a compiled one.
    pub fn eval_with<'a>(&self, context: impl Into<expression::Context<'a>>) -> Result<Evaluated<'_, T>> {
        if let Some(constant) = &self.constant {
            return Ok(Evaluated::Constant(constant));
        }
        let text = self.expression.evaluate(context)?;
        let located = |cause| Error::Property { property: self.property.clone(), cause: Box::new(cause) };
        if !T::COSTLY {
            return T::from_evaluated(text).map(Evaluated::Fresh).map_err(located);
        }
        let mut remembered = self.remembered.lock();
        if let Some(value) = remembered.get(&text) {
            return Ok(Evaluated::Remembered(value.clone()));
        }
        let value = Arc::new(T::from_evaluated(text.clone()).map_err(located)?);
        if remembered.len() == REMEMBERED {
            remembered.clear();
        }
        remembered.insert(text, value.clone());
        Ok(Evaluated::Remembered(value))
    }

    /// The value, if the property holds no expression.
    pub fn constant(&self) -> Option<&T> {
        self.constant.as_ref()
    }

    pub fn expression(&self) -> &Expression {
        &self.expression
    }
}

impl<T: Value> Setting for Expr<T> {
    fn describe(property: &mut PropertySpec) {
        T::describe(property);
        if property.expressions == ExpressionScope::None {
            property.expressions = ExpressionScope::Attributes;
        }
    }

    fn compile(text: &str, property: &PropertySpec, config: &Config) -> Result<Self, Cause> {
        let expression = Expression::parse(text, config.bindings())?;
        let constant = expression.constant().map(T::parse).transpose()?;
        Ok(Self { property: property.name.clone(), expression, constant, remembered: Mutex::default() })
    }
}

pub enum Evaluated<'a, T> {
    Constant(&'a T),
    Fresh(T),
    Remembered(Arc<T>),
}

impl<T> Deref for Evaluated<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        match self {
            Self::Constant(value) => value,
            Self::Fresh(value) => value,
            Self::Remembered(value) => value,
        }
    }
}

/// A property whose expressions see only variables and the environment. It is evaluated once.
#[derive(Debug, Clone)]
pub struct Env<T>(pub T);

impl<T> Deref for Env<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Value> Setting for Env<T> {
    fn describe(property: &mut PropertySpec) {
        T::describe(property);
        property.expressions = ExpressionScope::Environment;
    }

    fn compile(text: &str, _: &PropertySpec, config: &Config) -> Result<Self, Cause> {
        let expression = Expression::parse(text, config.bindings())?;
        if let Some(constant) = expression.constant() {
            return T::parse(constant).map(Self);
        }
        let unusable = |cause: &dyn std::fmt::Display| {
            let problem = format!("on this machine its expression gives no usable value: {cause}");
            Cause::environment(problem, "set the environment variables that it reads")
        };
        let text = expression.evaluate(&Attributes::default()).map_err(|error| unusable(&error))?;
        T::from_evaluated(text).map(Self).map_err(|cause| unusable(&cause))
    }
}
