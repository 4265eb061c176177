//! Reads a file from a git repository, through the `git` command and so with the user's credentials.

use std::process::{Command, Stdio};

use super::{Error, Result, excerpt};
use crate::scratch::Scratch;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct GitFile {
    pub url: String,
    /// A branch, a tag or a full commit identifier.
    pub revision: String,
    pub path: String,
}

impl GitFile {
    pub fn read(&self) -> Result<Vec<u8>> {
        let folder = Scratch::reserve("git").map_err(Error::failed)?;
        let git = |arguments: &[&str]| {
            let mut command = Command::new("git");
            command.arg("--git-dir").arg(folder.path()).args([
                "-c",
                "http.lowSpeedLimit=1",
                "-c",
                "http.lowSpeedTime=60",
            ]);
            let output = command.args(arguments).env("GIT_TERMINAL_PROMPT", "0").stdin(Stdio::null()).output();
            let output = output.map_err(|error| Error::Failed(format!("cannot run git: {error}")))?;
            if output.status.success() { Ok(output.stdout) } else { Err(self.refusal(&output.stderr)) }
        };
        git(&["init", "--quiet", "--bare"])?;
        git(&["fetch", "--quiet", "--depth=1", "--no-tags", "--", &self.url, &self.revision])?;
        git(&["cat-file", "blob", &format!("FETCH_HEAD:{}", self.path.trim_start_matches("./"))])
    }

    /// Another flow of the same repository, where NiFi's git clients keep it: `BUCKET/FLOW.json`, beside this bucket.
    pub fn sibling(&self, bucket: &str, flow: &str, revision: String) -> Self {
        let top = self.path.rsplitn(3, '/').nth(2).map(|top| format!("{top}/")).unwrap_or_default();
        Self { url: self.url.clone(), revision, path: format!("{top}{bucket}/{flow}.json") }
    }

    fn refusal(&self, said: &[u8]) -> Error {
        let mut said = String::from_utf8_lossy(said).replace("FETCH_HEAD", &self.revision);
        let authority = self.url.split_once("://").and_then(|(_, rest)| rest.split('/').next());
        if let Some((credentials, _)) = authority.and_then(|authority| authority.rsplit_once('@')) {
            said = said.replace(&format!("{credentials}@"), "");
        }
        Error::Failed(format!("cannot get {:?} from git: {}", self.path, excerpt(&said)))
    }
}
