//! SQL as a property, and what the processors that run it share.

use std::num::NonZeroU32;

use crate::component::{Cause, Error, Expr, Result, Session, Value, key, properties};
use crate::flowfile::Attributes;
use crate::record::Schema;
use crate::sql::{self, Query, Run, Typing};

impl Value for Query {
    const COSTLY: bool = true;

    fn parse(text: &str) -> Result<Self, Cause> {
        Self::parse(text).map_err(|error| match error {
            sql::Error::Unsupported(_) => Cause::unsupported(error, "rewrite the query with what docs/sql.md lists"),
            _ => Cause::invalid(error, "correct the query; docs/sql.md describes the dialect"),
        })
    }
}

impl From<sql::Error> for Error {
    fn from(error: sql::Error) -> Self {
        match error {
            sql::Error::Record(error) => error.into(),
            sql::Error::Cancelled => Self::Cancelled,
            other => Self::data(other),
        }
    }
}

properties! {
    /// The digits of a decimal in a query's result, where the query does not give them.
    pub DecimalDefaults {
        /// The precision in the result's schema of a decimal field that the query does not cast.
        precision: Expr<NonZeroU32> = key("Default Decimal Precision").formerly("dbf-default-precision").default("10"),
        /// The scale in the result's schema of a decimal field that the query does not cast.
        scale: Expr<u32> = key("Default Decimal Scale").formerly("dbf-default-scale").default("0"),
    }
}

impl DecimalDefaults {
    /// The precision and the scale.
    pub fn digits(&self, attributes: &Attributes) -> Result<(u32, u32)> {
        Ok((self.precision.eval_with(attributes)?.get(), *self.scale.eval_with(attributes)?))
    }

    /// `known` has the fields whose types the result's columns take by name.
    pub fn run<'a>(&self, session: &Session, attributes: &Attributes, known: &'a Schema) -> Result<Run<'a>> {
        let (precision, scale) = self.digits(attributes)?;
        Ok(Run {
            typing: Typing { known, precision, scale },
            now: session.now(),
            cancelled: session.context().cancellation(),
        })
    }
}
