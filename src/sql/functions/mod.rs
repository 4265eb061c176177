//! Calcite's functions and operators, on the values of records. SQLite calls these and none of its own.

mod casts;
pub mod dates;
mod nested;
pub mod numbers;
mod text;

use std::collections::HashMap;
use std::sync::Arc;

pub use casts::cast;
use parking_lot::Mutex;

use super::types::Type;
use super::{Error, Result};
use crate::flowfile::Text;
use crate::record::Value;

/// The functions of many rows.
pub const AGGREGATES: &str = "ANY_VALUE APPROX_COUNT_DISTINCT ARG_MAX ARG_MIN AVG COLLECT COUNT CUME_DIST DENSE_RANK EVERY FIRST_VALUE LAG \
    LAST_VALUE LEAD LISTAGG MAX MIN NTH_VALUE NTILE PERCENT_RANK RANK ROW_NUMBER SOME STDDEV STDDEV_POP STDDEV_SAMP SUM \
    VARIANCE VAR_POP VAR_SAMP";

/// Calcite's standard functions that are not implemented.
pub const UNSUPPORTED: &str = "BITCOUNT BIT_AND BIT_OR BIT_XOR CONVERT \
    COVAR_POP COVAR_SAMP CUBE ELEMENT FUSION GROUPING GROUPING_ID GROUP_ID HOP INTERSECTION JSON_ARRAY JSON_ARRAYAGG \
    JSON_DEPTH JSON_INSERT JSON_KEYS JSON_LENGTH JSON_OBJECT JSON_OBJECTAGG JSON_PRETTY JSON_REMOVE JSON_REPLACE JSON_SET \
    JSON_STORAGE_SIZE JSON_TYPE MODE PERCENTILE_CONT PERCENTILE_DISC REGR_COUNT REGR_SXX REGR_SYY ROLLUP ROW SESSION \
    SINGLE_VALUE TRANSLATE TUMBLE TYPEOF VARIANTNULL";

type Body = dyn Fn(&[Value]) -> Result<Value> + Send + Sync;

/// A function for arguments of given types. It is not called with a null, for which its result is null.
#[derive(Clone)]
pub struct Function {
    /// Each argument is cast to its parameter's type first.
    pub parameters: Vec<Type>,
    pub result: Type,
    pub body: Arc<Body>,
    /// Whether it can give null for arguments that are not.
    pub partial: bool,
    pub random: bool,
}

impl Function {
    pub fn new(
        parameters: &[Type],
        result: Type,
        body: impl Fn(&[Value]) -> Result<Value> + Send + Sync + 'static,
    ) -> Self {
        Self { parameters: parameters.into(), result, body: Arc::new(body), partial: false, random: false }
    }

    fn partial(self) -> Self {
        Self { partial: true, ..self }
    }

    pub fn find(name: &str, types: &[Type]) -> Result<Self> {
        let found = [dates::find, numbers::find, text::find, nested::find].iter().find_map(|find| find(name, types));
        found.ok_or_else(|| {
            let types: Vec<_> = types.iter().map(Type::to_string).collect();
            let hint = match name {
                "CONCAT" => "; write a || b",
                "LENGTH" | "LEN" => "; write CHAR_LENGTH",
                "SUBSTR" | "LEFT" | "RIGHT" => "; write SUBSTRING",
                "LTRIM" | "RTRIM" => "; write TRIM(LEADING FROM a) or TRIM(TRAILING FROM a)",
                "NVL" | "IFNULL" => "; write COALESCE",
                "NOW" => "; write CURRENT_TIMESTAMP",
                "." | "[]" => "; reach into a record with RPATH",
                _ => "",
            };
            Error::invalid(format_args!("there is no function or operator {name}({}){hint}", types.join(", ")))
        })
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn long(value: &Value) -> i64 {
    value.as_long().unwrap_or_default()
}

/// The patterns or paths that a function has compiled lately.
struct Compiled<T>(Mutex<HashMap<Text, Arc<T>>>);

impl<T> Compiled<T> {
    const MOST: usize = 64;

    fn new() -> Self {
        Self(Mutex::default())
    }

    fn get(&self, source: &str, compile: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let mut known = self.0.lock();
        if let Some(compiled) = known.get(source) {
            return Ok(compiled.clone());
        }
        if known.len() == Self::MOST {
            known.clear();
        }
        Ok(known.entry(source.into()).or_insert(compile()?.into()).clone())
    }
}
