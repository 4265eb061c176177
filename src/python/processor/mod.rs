//! Runs Python processors, behind one proxy with two transports.
//!
//! A type from an extensions folder runs in worker processes, in its own environment. A class that is handed over
//! runs in the caller's interpreter. Either way, requests end at `headrace._host`, which [`guest`] equips.

mod connections;
mod description;
mod dispatch;
mod environment;
mod factory;
mod guest;
mod instance;
mod lines;
mod patience;
mod process;
mod protocol;
mod proxy;
mod records;
mod remote;
mod script;
mod services;
mod transport;
pub(super) mod wire;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use serde::de::DeserializeOwned;

use crate::component::{Cause, Config, Context, Extensions, Factory, Kind, Remote, Spec, closest};
use crate::scratch::Scratch;
use description::Declaration;
use environment::{Environment, Source};
use factory::PythonFactory;
pub use guest::{PyRecord, register};
use protocol::{Answer, Settings};
use remote::RemoteService;
use transport::Transport;

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Workers use the packages of this interpreter, and nothing is installed.
    pub host_environment: bool,
    /// How many worker processes a type gets, where that is more than one.
    pub processes: HashMap<String, usize>,
}

/// What the instances of a type share. It goes with the last of them, and its environment with it.
struct PythonType {
    declaration: Declaration,
    transport: Transport,
}

/// The Python processor types of one engine.
pub struct PythonExtensions {
    directories: Vec<PathBuf>,
    options: Options,
    library: PyOnceLock<Library>,
    classes: Mutex<HashMap<String, Arc<PythonType>>>,
    in_use: Mutex<HashMap<TypeKey, Weak<PythonType>>>,
}

/// `headrace._host.library.Library`, and the folder where it unpacks NARs.
struct Library {
    object: Py<PyAny>,
    unpacked: Arc<Scratch>,
}

#[derive(PartialEq, Eq, Hash)]
struct TypeKey {
    file: PathBuf,
    name: String,
    installed: Vec<String>,
}

impl PythonExtensions {
    /// Reads and imports nothing until a type is asked for.
    pub fn new(_py: Python<'_>, directories: Vec<PathBuf>, options: Options) -> PyResult<Self> {
        patience::mark_caller_thread();
        Ok(Self {
            directories: directories.into_iter().map(std::path::absolute).collect::<Result<_, _>>()?,
            options,
            library: PyOnceLock::new(),
            classes: Mutex::default(),
            in_use: Mutex::default(),
        })
    }

    /// Lets a class, or a decorated function, run in this interpreter. It replaces any other type of its name.
    pub fn add_class(&self, class: &Bound<PyAny>) -> PyResult<String> {
        let adopted = class.py().import("headrace._host.objects")?.call_method1("adopt", (class,))?;
        let declaration: Declaration = pythonize::depythonize(&adopted.get_item(0)?)?;
        let name = declaration.name.clone();
        let transport = Transport::InProcess(adopted.get_item(1)?.unbind());
        let _replaced = self.classes.lock().insert(name.clone(), Arc::new(PythonType { declaration, transport }));
        Ok(name)
    }

    /// A warning for each type that is given processes and is not here. It is no error, as an inner flow or an upload
    /// may bring the type later.
    pub fn warnings(&self) -> Vec<String> {
        if self.options.processes.is_empty() {
            return Vec::new();
        }
        let known: Vec<_> = self.types().into_iter().map(|spec| spec.name.to_string()).collect();
        let warning = |name: &String| {
            let hint = closest(name, &known).map(|known| format!("; did you mean {known:?}?")).unwrap_or_default();
            format!("processes are set for {name:?}, but no extension or built-in Python type has that name{hint}")
        };
        self.options.processes.keys().filter(|name| !known.contains(name)).map(warning).collect()
    }

    fn library(&self, py: Python<'_>) -> PyResult<&Library> {
        self.library.get_or_try_init(py, || {
            let unpacked = Arc::new(Scratch::reserve("nars")?);
            let class = py.import("headrace._host.library")?.getattr("Library")?;
            Ok(Library { object: class.call1((&self.directories, unpacked.path()))?.unbind(), unpacked })
        })
    }

    fn ask_library<T: DeserializeOwned>(
        &self,
        ask: impl for<'py> FnOnce(&Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>>,
    ) -> Result<(T, Arc<Scratch>), Cause> {
        let answer = Python::attach(|py| {
            let library = self.library(py)?;
            Ok((pythonize::depythonize(&ask(library.object.bind(py))?)?, library.unpacked.clone()))
        });
        answer.map_err(|error: PyErr| {
            patience::repeat_interrupt(&error);
            Cause::environment(format!("the extensions cannot be read: {error}"), "check the folders that are named")
        })
    }

    fn open(&self, name: &str, version: Option<&str>, install: bool) -> Result<Option<Arc<PythonType>>, Cause> {
        if let Some(class) = self.classes.lock().get(name) {
            return Ok(Some(class.clone()));
        }
        if self.directories.is_empty() {
            return Ok(None);
        }
        let (found, unpacked) =
            self.ask_library::<Answer<Option<Source>>>(|library| library.call_method1("find", (name, version)))?;
        found.into_result()?.map(|source| self.share(source, install, Some(unpacked))).transpose()
    }

    /// The type that is in use already, or else a new one.
    fn share(
        &self,
        mut source: Source,
        install: bool,
        unpacked: Option<Arc<Scratch>>,
    ) -> Result<Arc<PythonType>, Cause> {
        let name = &source.declaration.name.clone();
        if !install || self.options.host_environment {
            source.requirements.clear();
        }

        let key = TypeKey { file: source.file.clone(), name: name.to_owned(), installed: source.requirements.clone() };
        // The lock is held while installing, so that two instances cannot each make an environment.
        let mut in_use = self.in_use.lock();
        if let Some(shared) = in_use.get(&key).and_then(Weak::upgrade) {
            return Ok(shared);
        }
        let (declaration, alone) = (source.declaration.clone(), source.alone);
        let environment = Environment::create(source, self.options.host_environment, unpacked)?;
        let processes = self.options.processes.get(name).map_or(1, |&count| count.max(1));
        let opened = Arc::new(PythonType { declaration, transport: Transport::workers(environment, processes) });
        if !alone {
            in_use.insert(key, Arc::downgrade(&opened));
        }
        Ok(opened)
    }
}

impl Extensions for PythonExtensions {
    fn types(&self) -> Vec<Spec> {
        let mut specs: Vec<_> = self.classes.lock().values().map(|class| class.declaration.spec()).collect();
        if !self.directories.is_empty()
            && let Ok((found, _)) = self.ask_library::<Vec<Declaration>>(|library| library.call_method0("types"))
        {
            specs.extend(found.iter().map(Declaration::spec));
        }
        specs.extend(ask_shipped::<Vec<Spec>>("specs", None).unwrap_or_default());
        specs
    }

    fn instantiate(
        &self,
        name: &str,
        version: Option<&str>,
        context: &Arc<Context>,
        install: bool,
    ) -> Option<Result<Arc<dyn Factory>, Cause>> {
        let opened = self.open(name, version, install).transpose()?;
        Some(opened.map(|python_type| Arc::new(PythonFactory::new(python_type, context)) as _))
    }

    fn elsewhere(&self, directories: Vec<PathBuf>) -> Option<Arc<dyn Extensions>> {
        let (options, library) = (self.options.clone(), PyOnceLock::new());
        Some(Arc::new(Self { directories, options, library, classes: Mutex::default(), in_use: Mutex::default() }))
    }

    fn shipped(&self, class: &str) -> Option<Spec> {
        ask_shipped("spec", Some(class)).ok().flatten()
    }

    fn instantiate_shipped(
        &self,
        class: &str,
        context: &Arc<Context>,
        install: bool,
    ) -> Option<Result<Arc<dyn Factory>, Cause>> {
        let is_processor = |source: &Source| source.declaration.spec().kind == Kind::Processor;
        let source = ask_shipped::<Option<Source>>("source", Some(class));
        let source = source.map(|source| source.filter(is_processor)).transpose()?;
        let opened = source.and_then(|source| self.share(source, install, None));
        Some(opened.map(|python_type| Arc::new(PythonFactory::new(python_type, context)) as _))
    }

    fn shipped_service(&self, config: &mut Config) -> Option<Arc<dyn Remote>> {
        let (class, context) = (config.spec().class(), config.context());
        let source: Source = config.accept(None, ask_shipped("source", Some(&class)))?;
        // Its settings are checked in this interpreter, as most services never need a worker.
        let host = Python::attach(|py| {
            PyResult::Ok(py.import("headrace._shipped.instance")?.call_method1("host_for", (&class,))?.unbind())
        });
        let transport = Transport::InProcess(config.accept(None, host.map_err(unreadable))?);
        let checker =
            PythonFactory::new(Arc::new(PythonType { declaration: source.declaration.clone(), transport }), context);
        let settings = checker.examine(config)?.settings;
        Some(Arc::new(RemoteService::new(source, self.options.host_environment, settings, context)))
    }

    fn remote(&self, class: &str, requirements: &[String], context: &Arc<Context>) -> Result<Arc<dyn Remote>, Cause> {
        let source = Python::attach(|py| {
            let source = py.import("headrace._shipped")?.call_method1("source", (class, requirements))?;
            Ok(pythonize::depythonize(&source)?)
        });
        let (source, use_host) = (source.map_err(unreadable)?, self.options.host_environment);
        Ok(Arc::new(RemoteService::new(source, use_host, Settings::default(), context)))
    }
}

/// Calls a function of `headrace._shipped`, which is imported only now.
fn ask_shipped<T: DeserializeOwned>(function: &str, class: Option<&str>) -> Result<T, Cause> {
    let answer = Python::attach(|py| {
        let function = py.import("headrace._shipped")?.getattr(function)?;
        let answer = class.map_or_else(|| function.call0(), |class| function.call1((class,)))?;
        Ok(pythonize::depythonize(&answer)?)
    });
    answer.map_err(unreadable)
}

fn unreadable(error: PyErr) -> Cause {
    patience::repeat_interrupt(&error);
    Cause::environment(format!("the built-in Python types cannot be read: {error}"), "install Headrace again")
}
