//! The services that lend connections.

use super::pool::{Driver, Limits, Pool};
use super::url::Url;
use super::{bridge, postgres, sqlite};
use crate::component::database::{DBCPService, Lease, Patience, SqlError, SqlResult};
use crate::component::{PropertySpec, Setting, Spec};
use crate::prelude::*;

const PACKAGE: &str = "org.apache.nifi.dbcp";
const BUNDLE: &str = "nifi-dbcp-service-nar";
const URL: &str = "Database Connection URL";
const DATABASE_NAME: &str = "database.name";
const SENSITIVE: &str = "SENSITIVE.";

fn pool_spec() -> Spec {
    Spec { secret_prefix: Some(SENSITIVE.into()), ..spec(PACKAGE).bundle(BUNDLE) }
}

/// A period, or `-1` for none.
#[derive(Clone, Copy)]
pub struct Period(Option<Duration>);

impl Value for Period {
    fn parse(text: &str) -> Result<Self, Cause> {
        Ok(Self(if text == "-1" { None } else { Some(Duration::parse(text)?) }))
    }
}

impl Period {
    fn positive(self) -> Option<Duration> {
        self.0.filter(|period| !period.is_zero())
    }
}

/// A URL that a driver can honour. That is known even where the password is lacking.
pub struct Address(Url);

impl Value for Address {
    fn parse(text: &str) -> Result<Self, Cause> {
        let url = Url::parse(text)?;
        match url.scheme.as_str() {
            "postgresql" => drop(postgres::Settings::of(&url)?),
            "sqlite" => drop(sqlite::File::of(&url)?),
            _ => _ = bridge::kind_of(&url)?,
        }
        Ok(Self(url))
    }
}

/// A property that is not even read, so that its parameters need no values.
pub struct Unread;

impl Setting for Unread {
    fn describe(property: &mut PropertySpec) {
        Env::<Text>::describe(property);
    }

    fn compile(_: &str, _: &PropertySpec, _: &Config) -> Result<Self, Cause> {
        Ok(Self)
    }
}

fn refuse(_: &str) -> Result<(), Cause> {
    Err(Cause::unsupported("Headrace signs in to databases with a password or a certificate", "give a Password"))
}

properties! {
    Access {
        /// The database, such as `jdbc:postgresql://host:5432/shop`. It chooses the driver.
        url: Env<Address> = key(URL).formerly("hikaricp-connection-url"),
        /// Has no effect.
        _class: Option<Unread> = key("Database Driver Class Name").formerly("hikaricp-driver-classname"),
        /// Has no effect: no jar is needed.
        _jars: Option<Unread> = key("Database Driver Locations").formerly("database-driver-locations")
            .formerly("Database Driver Location(s)").formerly("Database Driver Jar Url").formerly("hikaricp-driver-locations"),
        /// Not supported.
        _kerberos: Option<Text> = key("Kerberos User Service").formerly("kerberos-user-service")
            .formerly("hikaricp-kerberos-user-service").check(refuse),
        /// Who signs in.
        user: Option<Env<Text>> = key("Database User").formerly("hikaricp-username"),
        /// The user's password.
        password: Option<Env<Secret>> = key("Password").formerly("hikaricp-password"),
        /// How long to wait for a connection while all are in use, or -1 for ever.
        wait: Env<Period> = key("Max Wait Time").formerly("hikaricp-max-wait-time").default("500 millis"),
        /// A statement that must succeed before a connection is lent.
        validation: Option<Env<Text>> = key("Validation Query").formerly("Validation-query")
            .formerly("hikaricp-validation-query").non_empty(),
        /// An option of the driver, as in the URL. With `SENSITIVE.` before its name, it is a secret.
        options: Dynamic<Env<Text>> = dynamic(),
    }
}

impl Access {
    /// Options in the URL win over the properties, as they do in JDBC.
    fn pool(&self, limits: Limits, config: &mut Config) -> Result<Arc<Pool>, Cause> {
        let user = self.user.iter().map(|user| ("user", user.as_str()));
        let password = self.password.iter().map(|password| ("password", password.expose()));
        let others = self.options.iter().map(|option| (option.name.as_str(), option.value.as_str()));
        let mut url = self.url.0.0.clone();
        url.options.splice(..0, others.chain(user).chain(password).map(|(name, it)| (name.to_owned(), it.to_owned())));
        for (name, value) in &mut url.options {
            if name.starts_with(SENSITIVE) || name.to_lowercase().contains("password") {
                *name = name.trim_start_matches(SENSITIVE).to_owned();
                config.context().conceal(value);
            }
        }
        let driver: Result<Box<dyn Driver>, Cause> = match url.scheme.as_str() {
            "postgresql" => postgres::Settings::of(&url).map(|driver| Box::new(driver) as _),
            "sqlite" => sqlite::File::of(&url).map(|driver| Box::new(driver) as _),
            _ => bridge::Bridge::of(&url, config).map(|driver| Box::new(driver) as _),
        };
        let driver = config.accept(Some(URL), driver).ok_or(Cause::Reported)?;
        Ok(Pool::new(driver, limits, self.validation.as_ref().map(|query| query.0.clone())))
    }
}

service! {
    /// Lends connections to the database that a `jdbc:` URL names.
    ///
    /// It needs no driver jar. `docs/databases.md` lists the databases and the options of their URLs. Connections are
    /// opened when they are needed, and their age is checked when they are next asked for.
    DBCPConnectionPool = pool_spec();
    provides [dyn DBCPService];
    properties {
        access: Access = group(),
        /// Where the password comes from.
        _source: PasswordSource = key("Password Source").default("PASSWORD")
            .check(|text| if text == "PASSWORD" { Ok(()) } else { refuse(text) }),
        /// Not supported.
        _provider: Option<Text> = key("Database Password Provider").depends_on("Password Source", [PasswordSource::Provider]),
        /// How many connections may be in use at once. A negative number is no limit.
        most: Env<i32> = key("Max Total Connections").default("8"),
        /// Has no effect.
        _least_idle: Env<u32> = key("Minimum Idle Connections").formerly("dbcp-min-idle-conns").default("0"),
        /// How many unused connections stay open. A negative number is no limit.
        most_idle: Env<i32> = key("Maximum Idle Connections").formerly("dbcp-max-idle-conns").default("8"),
        /// How long a connection is used, or -1 for ever.
        lifetime: Env<Period> = key("Maximum Connection Lifetime").formerly("dbcp-max-conn-lifetime").default("-1"),
        /// Any period turns the two limits on idle time on.
        eviction: Env<Period> = key("Time Between Eviction Runs").formerly("dbcp-time-between-eviction-runs").default("-1"),
        /// How long a connection may be unused.
        idle_time: Env<Period> = key("Minimum Evictable Idle Time").formerly("dbcp-min-evictable-idle-time").default("30 mins"),
        /// The same. The shorter of the two counts.
        soft_idle_time: Env<Period> = key("Soft Minimum Evictable Idle Time")
            .formerly("dbcp-soft-min-evictable-idle-time").default("-1"),
    }
    state {
        pool: Option<Arc<Pool>>,
    }
}

choices!(PasswordSource {
    Password = "PASSWORD" shown "Password",
    /// Not supported.
    Provider = "PASSWORD_PROVIDER" shown "Password Provider",
});

impl DBCPConnectionPool {
    fn limits(&self) -> Limits {
        let idle_times = [self.idle_time.positive(), self.soft_idle_time.positive()];
        Limits {
            open: self.most.0.try_into().ok(),
            idle: self.most_idle.0.try_into().ok(),
            wait: self.access.wait.0.0,
            lifetime: self.lifetime.positive(),
            idle_time: self.eviction.positive().and(idle_times.into_iter().flatten().min()),
        }
    }
}

service! {
    /// Lends connections to the database that a `jdbc:` URL names. It is DBCPConnectionPool with other properties.
    HikariCPConnectionPool = pool_spec();
    provides [dyn DBCPService];
    properties {
        access: Access = group(),
        /// How many connections may be in use at once. A negative number is no limit.
        most: Env<i32> = key("Max Total Connections").formerly("hikaricp-max-total-conns").default("10"),
        /// Has no effect.
        _least_idle: Env<u32> = key("Minimum Idle Connections").formerly("hikaricp-min-idle-conns").default("10"),
        /// How long a connection is used, or -1 for ever.
        lifetime: Env<Period> = key("Max Connection Lifetime").formerly("hikaricp-max-conn-lifetime").default("-1"),
    }
    state {
        pool: Option<Arc<Pool>>,
    }
}

impl HikariCPConnectionPool {
    fn limits(&self) -> Limits {
        let (open, lifetime) = (self.most.0.try_into().ok(), self.lifetime.positive());
        Limits { open, lifetime, wait: self.access.wait.positive(), idle: None, idle_time: None }
    }
}

macro_rules! pooling {
    ($($service:ty),+) => {$(
        impl ControllerService for $service {
            fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
                self.pool = Some(self.access.pool(self.limits(), config)?);
                Ok(())
            }

            fn disable(&self, _: &Context) {
                self.pool.iter().for_each(|pool| pool.close());
            }
        }

        impl DBCPService for $service {
            fn connect(&self, _: &Attributes, patience: Patience) -> SqlResult<Lease> {
                self.pool.as_ref().expect("the service is prepared").lend(patience)
            }

            fn url(&self, _: &Attributes) -> Text {
                Text::new(&self.access.url.0.0.shown)
            }
        }
    )+};
}

pooling!(DBCPConnectionPool, HikariCPConnectionPool);

service! {
    /// Chooses a pool for each FlowFile by its attribute `database.name`.
    DBCPConnectionPoolLookup = spec(PACKAGE).bundle(BUNDLE);
    provides [dyn DBCPService];
    properties {
        /// One pool: the key is its name here.
        pools: Dynamic<Service<dyn DBCPService>> = dynamic(),
    }
}

impl ControllerService for DBCPConnectionPoolLookup {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        if self.pools.is_empty() {
            return Err(Cause::invalid("there is no pool to choose", "add a property for each, with its name"));
        }
        Ok(())
    }
}

impl DBCPConnectionPoolLookup {
    fn chosen(&self, attributes: &Attributes) -> SqlResult<&Service<dyn DBCPService>> {
        let name = attributes.get(DATABASE_NAME).unwrap_or_default();
        let unknown = || SqlError::data(format_args!("{DATABASE_NAME} is {name:?}, and no pool has that name"));
        self.pools.iter().find(|pool| pool.name == name).map(|pool| &pool.value).ok_or_else(unknown)
    }
}

impl DBCPService for DBCPConnectionPoolLookup {
    fn connect(&self, attributes: &Attributes, patience: Patience) -> SqlResult<Lease> {
        self.chosen(attributes)?.connect(attributes, patience)
    }

    fn url(&self, attributes: &Attributes) -> Text {
        self.chosen(attributes).map(|pool| pool.url(attributes)).unwrap_or_default()
    }

    fn chosen_by(&self) -> Option<&'static str> {
        Some(DATABASE_NAME)
    }
}
