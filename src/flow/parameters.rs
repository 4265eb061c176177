//! The parameter values that the user supplies, which take the place of the flow's own.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use serde_json::{Map, Value};

const ENVIRONMENT_PREFIX: &str = "HEADRACE_PARAM_";

/// Supplied values. Arguments win over files, and files over the environment, in whichever order they are added.
#[derive(Clone, Default)]
pub struct Parameters {
    arguments: HashMap<String, String>,
    files: HashMap<String, String>,
    environment: HashMap<String, String>,
    pub(super) sensitive: HashSet<String>,
}

/// Why supplied parameters cannot be read. No message quotes a value, since any of them may be a secret.
#[derive(Debug, thiserror::Error)]
pub enum ParametersError {
    #[error("cannot read parameters from {}: {cause}", .path.display())]
    File { path: PathBuf, cause: io::Error },
}

impl Parameters {
    /// Starts with the `HEADRACE_PARAM_<NAME>` variables of this process.
    pub fn from_environment() -> Self {
        let variables = env::vars_os().filter_map(|(key, value)| {
            Some((key.to_str()?.strip_prefix(ENVIRONMENT_PREFIX)?.to_owned(), value.into_string().ok()?))
        });
        Self { environment: variables.collect(), ..Self::default() }
    }

    pub fn set(&mut self, name: impl Into<String>, value: impl Into<String>) {
        self.arguments.insert(name.into(), value.into());
    }

    /// Keeps a value out of messages, even if the flow does not declare it sensitive.
    pub fn mark_sensitive(&mut self, name: &str) {
        self.sensitive.insert(name.to_owned());
    }

    /// Adds a JSON object, or lines of `name=value`. A later file wins over an earlier one.
    pub fn read_file(&mut self, path: &Path) -> Result<(), ParametersError> {
        let values = fs::read(path).and_then(|bytes| parse(&bytes).map_err(io::Error::other));
        self.files.extend(values.map_err(|cause| ParametersError::File { path: path.to_owned(), cause })?);
        Ok(())
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        let from_environment = || self.environment.get(name).or_else(|| self.environment.get(&shell_name(name)));
        self.arguments.get(name).or_else(|| self.files.get(name)).or_else(from_environment).map(String::as_str)
    }

    /// The names that were given as arguments, and so were meant for this very flow.
    pub(super) fn argument_names(&self) -> impl Iterator<Item = &str> {
        self.arguments.keys().map(String::as_str)
    }
}

impl<N: Into<String>, V: Into<String>> Extend<(N, V)> for Parameters {
    fn extend<I: IntoIterator<Item = (N, V)>>(&mut self, arguments: I) {
        arguments.into_iter().for_each(|(name, value)| self.set(name, value));
    }
}

/// A name as a shell can spell it: `S3 Prefix` is `S3_PREFIX`.
fn shell_name(name: &str) -> String {
    name.replace(|character: char| !character.is_alphanumeric(), "_").to_uppercase()
}

fn parse(bytes: &[u8]) -> Result<Vec<(String, String)>, String> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed {
        Err("it is not UTF-8 text".to_owned())
    } else if text.trim_start().starts_with('{') {
        parse_json(&text)
    } else {
        parse_lines(&text)
    }
}

fn parse_json(text: &str) -> Result<Vec<(String, String)>, String> {
    let fields: Map<String, Value> = serde_json::from_str(text).map_err(|error| format!("not valid JSON: {error}"))?;
    let values = fields.into_iter().filter(|(_, value)| !value.is_null()).map(|(name, value)| match value {
        Value::String(text) => Ok((name, text)),
        Value::Array(_) | Value::Object(_) => {
            Err(format!("the value of {name:?} must be a string, a number or a boolean"))
        }
        scalar => Ok((name, scalar.to_string())),
    });
    values.collect()
}

fn parse_lines(text: &str) -> Result<Vec<(String, String)>, String> {
    let text = text.replace("\r\n", "\n");
    let lines =
        text.split(['\n', '\r']).map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
    let values = lines.map(|(line, number)| {
        let (name, value) = line.split_once('=').ok_or_else(|| format!("line {number} is not name=value"))?;
        let value = value.trim_start();
        let unquoted = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
        Ok((name.trim_end().to_owned(), unquoted.unwrap_or(value).to_owned()))
    });
    values.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn from_file(content: &[u8]) -> Result<Parameters, ParametersError> {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, content).unwrap();
        let mut parameters = Parameters::default();
        parameters.read_file(file.path()).map(|()| parameters)
    }

    #[rstest::rstest]
    #[case(r#"{"S3 Prefix": "a=b ", "Port": 5432, "Unset": null}"#)]
    #[case("\u{feff}# Staging\r\n\r\nS3 Prefix = \"a=b \"\r\nPort=5432")]
    #[case("S3 Prefix='a=b '\rPort=5432\r")]
    fn reads_json_and_lines(#[case] content: &str) {
        let parameters = from_file(content.as_bytes()).unwrap();
        assert_eq!(["S3 Prefix", "Port", "Unset"].map(|name| parameters.get(name)), [Some("a=b "), Some("5432"), None]);
    }

    #[rstest::rstest]
    #[case(b"a=1\nhunter2", "line 2 is not name=value")]
    #[case(br#"{"a": ["hunter2"]}"#, "must be a string")]
    #[case(br#"{"a": "hunter2"#, "not valid JSON")]
    #[case(b"a=hunter2\xfc", "not UTF-8")]
    fn names_the_cause_and_no_value(#[case] content: &[u8], #[case] cause: &str) {
        let message = from_file(content).err().unwrap().to_string();
        assert!(message.contains(cause) && !message.contains("hunter2"), "{message}");
    }

    #[test]
    fn arguments_win_over_files_and_files_over_the_environment() {
        let mut parameters = from_file(b"a=file\nb=file").unwrap();
        parameters.environment = ["A", "B", "C"].map(|name| (name.into(), "environment".into())).into();
        parameters.set("a", "argument");
        assert_eq!(["a", "b", "c"].map(|name| parameters.get(name).unwrap()), ["argument", "file", "environment"]);
    }
}
