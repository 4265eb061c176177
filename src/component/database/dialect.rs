//! The statements that differ from one database to another.

use crate::component::{Cause, Error, Result, choices, key, properties};
use crate::flowfile::Text;
use crate::record::DataType;

const KEY: &str = "Database Type";

choices!(pub Dialect {
    Generic = "Generic",
    Oracle = "Oracle",
    Oracle12 = "Oracle 12+",
    SqlServer = "MS SQL 2012+",
    SqlServer2008 = "MS SQL 2008",
    MySql = "MySQL",
    /// Also right for SQLite and DuckDB.
    PostgreSql = "PostgreSQL",
    Phoenix = "Phoenix",
    /// Not supported.
    Service = "Database Dialect Service",
});

properties! {
    pub DatabaseType {
        /// The SQL that is generated.
        dialect: Dialect = key(KEY).formerly("db-type").formerly("db-fetch-db-type").default("Generic").check(no_service),
        /// Not supported.
        _service: Option<Text> = key("Database Dialect Service").depends_on(KEY, [Dialect::Service]),
    }
}

fn no_service(text: &str) -> Result<(), Cause> {
    match text {
        "Database Dialect Service" => Err(Cause::unsupported("Headrace has no dialect services", "choose a database")),
        _ => Ok(()),
    }
}

/// A query of one table. What is empty is left out.
#[derive(Default)]
pub struct Select<'a> {
    pub table: &'a str,
    pub columns: &'a str,
    pub condition: &'a str,
    pub order: &'a str,
    pub page: Option<Page<'a>>,
}

#[derive(Clone, Copy)]
pub struct Page<'a> {
    pub offset: i64,
    pub limit: Option<i64>,
    /// The column whose values are counted, in place of rows.
    pub column: Option<&'a str>,
}

impl Dialect {
    pub fn is_oracle(self) -> bool {
        matches!(self, Self::Oracle | Self::Oracle12)
    }

    /// A query as a table of this name.
    pub fn derived(self, query: &str, name: &str) -> String {
        format!("({query}) {}{name}", if self.is_oracle() { "" } else { "AS " })
    }

    pub fn select(self, Select { table, columns, condition, order, page }: &Select) -> Result<String> {
        let clause = |words: &str, text: &str| if text.is_empty() { String::new() } else { format!(" {words} {text}") };
        let columns = if columns.trim().is_empty() { "*" } else { columns };
        let from = format!("FROM {table}{}", clause("WHERE", condition));
        let plain = format!("SELECT {columns} {from}{}", clause("ORDER BY", order));
        let Some(Page { offset, limit, column }) = *page else { return Ok(plain) };
        let end = limit.map(|limit| offset.saturating_add(limit));
        let up_to = |words: &str, end: Option<i64>| end.map(|end| format!(" {words} {end}")).unwrap_or_default();
        if let Some(column) = column {
            let below = up_to(&format!("AND {column} <"), end);
            return Ok(format!("SELECT {columns} {from} AND {column} >= {offset}{below}"));
        }
        let fetch = limit.map(|limit| format!(" FETCH NEXT {limit} ROWS ONLY")).unwrap_or_default();
        Ok(match self {
            Self::Oracle => {
                let bound = up_to("WHERE ROWNUM <=", end);
                format!("SELECT {columns} FROM (SELECT a.*, ROWNUM rnum FROM ({plain}) a{bound}) WHERE rnum > {offset}")
            }
            Self::Oracle12 if offset == 0 => plain + &fetch,
            Self::SqlServer | Self::SqlServer2008 if order.is_empty() => {
                return Err(Error::data("SQL Server's pages need Maximum-value Columns or a Custom ORDER BY Column"));
            }
            Self::Oracle12 | Self::SqlServer => format!("{plain} OFFSET {offset} ROWS{fetch}"),
            Self::SqlServer2008 => format!(
                "SELECT * FROM (SELECT{} {columns}, ROW_NUMBER() OVER(ORDER BY {order} asc) rnum {from} ORDER BY {order}) \
                 A WHERE rnum > {offset}{}",
                up_to("TOP", end),
                up_to("AND rnum <=", end),
            ),
            _ => plain + &up_to("LIMIT", limit) + &up_to("OFFSET", Some(offset).filter(|offset| *offset > 0)),
        })
    }

    pub fn can_upsert(self) -> bool {
        matches!(self, Self::PostgreSql | Self::MySql | Self::Oracle12 | Self::Phoenix)
    }

    pub fn can_ignore(self) -> bool {
        matches!(self, Self::PostgreSql | Self::MySql)
    }

    pub fn insert(table: &str, columns: &[String]) -> String {
        format!("INSERT INTO {table} ({}) VALUES ({})", columns.join(", "), vec!["?"; columns.len()].join(", "))
    }

    /// It has a parameter for each column.
    pub fn upsert(self, table: &str, columns: &[String], keys: &[String]) -> Result<String> {
        let each = |names: &[String], form: &dyn Fn(&String) -> String, between: &str| {
            names.iter().map(form).collect::<Vec<_>>().join(between)
        };
        let insert = Self::insert(table, columns);
        Ok(match self {
            Self::PostgreSql => {
                let changes = each(columns, &|name| format!("{name} = EXCLUDED.{name}"), ", ");
                format!("{insert} ON CONFLICT ({}) DO UPDATE SET {changes}", keys.join(", "))
            }
            Self::MySql => {
                format!(
                    "{insert} ON DUPLICATE KEY UPDATE {}",
                    each(columns, &|it| format!("{it} = VALUES({it})"), ", ")
                )
            }
            Self::Phoenix => insert.replacen("INSERT", "UPSERT", 1),
            Self::Oracle12 => {
                let same = |name: &String| format!("t.{name} = n.{name}");
                let others: Vec<_> = columns.iter().filter(|name| !keys.contains(name)).cloned().collect();
                let update = if others.is_empty() { "" } else { " WHEN MATCHED THEN UPDATE SET " };
                format!(
                    "MERGE INTO {table} t USING (SELECT {} FROM DUAL) n ON ({}){update}{} \
                     WHEN NOT MATCHED THEN INSERT ({}) VALUES ({})",
                    each(columns, &|name| format!("? {name}"), ", "),
                    each(keys, &same, " AND "),
                    each(&others, &same, ", "),
                    columns.join(", "),
                    each(columns, &|name| format!("n.{name}"), ", "),
                )
            }
            _ => return Err(Error::data("this Database Type has no UPSERT")),
        })
    }

    pub fn insert_ignore(self, table: &str, columns: &[String], keys: &[String]) -> Result<String> {
        let insert = Self::insert(table, columns);
        match self {
            Self::PostgreSql => Ok(format!("{insert} ON CONFLICT ({}) DO NOTHING", keys.join(", "))),
            Self::MySql => Ok(insert.replacen("INSERT", "INSERT IGNORE", 1)),
            _ => Err(Error::data("this Database Type has no INSERT_IGNORE")),
        }
    }

    /// The type of a new column. `None` where no one type holds the field's values.
    pub fn type_name(self, data_type: &DataType) -> Option<String> {
        let is_named = self.is_oracle() || matches!(self, Self::PostgreSql | Self::MySql | Self::Phoenix);
        let name = match (data_type, self) {
            (DataType::Boolean, _) => "BOOLEAN",
            (DataType::Byte, Self::PostgreSql) | (DataType::Short, _) => "SMALLINT",
            (DataType::Byte, _) => "TINYINT",
            (DataType::Int, _) => "INTEGER",
            (DataType::Long | DataType::BigInt, _) => "BIGINT",
            (DataType::Float, _) => "FLOAT",
            (DataType::Double, _) if is_named => "DOUBLE PRECISION",
            (DataType::Double, _) => "DOUBLE",
            (DataType::Decimal { .. }, Self::PostgreSql) => "NUMERIC",
            // Elsewhere a bare NUMERIC has no fraction.
            (DataType::Decimal { precision, scale }, _) => return Some(format!("NUMERIC({precision}, {scale})")),
            (DataType::Timestamp, _) => "TIMESTAMP",
            (DataType::Date, _) => "DATE",
            (DataType::Time, _) => "TIME",
            (DataType::Array(_), Self::PostgreSql) if data_type.is_bytes() => "BYTEA",
            (DataType::Array(_), _) if data_type.is_bytes() => "BLOB",
            (DataType::Record(_) | DataType::Array(_) | DataType::Map(_) | DataType::Choice(_), _) => return None,
            (_, Self::Oracle | Self::Oracle12) => "VARCHAR2(2000)",
            _ if is_named => "TEXT",
            _ => "VARCHAR",
        };
        Some(name.to_owned())
    }

    /// `parts` are the definitions of the columns and of the key.
    pub fn create_table(self, table: &str, parts: &[String]) -> String {
        let is_guarded = !self.is_oracle() && !matches!(self, Self::SqlServer | Self::SqlServer2008);
        format!("CREATE TABLE {}{table} ({})", if is_guarded { "IF NOT EXISTS " } else { "" }, parts.join(", "))
    }

    pub fn add_column(self, table: &str, definition: &str) -> String {
        match self {
            Self::Oracle | Self::Oracle12 => format!("ALTER TABLE {table} ADD ({definition})"),
            Self::SqlServer | Self::SqlServer2008 => format!("ALTER TABLE {table} ADD {definition}"),
            _ => format!("ALTER TABLE {table} ADD COLUMN {definition}"),
        }
    }
}
