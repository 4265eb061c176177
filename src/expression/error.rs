//! Why a property's value cannot be parsed or evaluated.

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum ParseError {
    #[error("there is no parameter {name:?}")]
    UnknownParameter { name: String },
    #[error("parameter {name:?} has no value")]
    UnsetParameter { name: String },
    #[error("{what} is not supported")]
    Unsupported { what: String },
}

impl ParseError {
    /// Whether NiFi would accept the value.
    pub fn is_unsupported(&self) -> bool {
        matches!(self, Self::Unsupported { .. })
    }

    pub fn remedy(&self) -> String {
        match self {
            Self::UnknownParameter { name } | Self::UnsetParameter { name } => format!("give {name:?} a value"),
            Self::Unsupported { .. } => "rewrite the expression without it".to_owned(),
        }
    }
}

#[derive(Debug, Clone, thiserror::Error)]
#[error("{cause}")]
pub struct EvalError {
    cause: String,
}
