use super::maxima::{Fetch, Maxima};
use super::optional;
use crate::component::database::{Page, Select, SqlError, SqlResult};
use crate::component::{FRAGMENT_COUNT, FRAGMENT_ID, FRAGMENT_INDEX};
use crate::flowfile::new_uuid;
use crate::prelude::*;
use crate::record::{DataType, Formats, Value};

const ERROR: &str = "generatetablefetch.sql.error";
const TABLE: &str = "generatetablefetch.tableName";
const COLUMNS: &str = "generatetablefetch.columnNames";
const CONDITION: &str = "generatetablefetch.whereClause";
const MAXIMUM_COLUMNS: &str = "generatetablefetch.maxColumnNames";
const LIMIT: &str = "generatetablefetch.limit";
const OFFSET: &str = "generatetablefetch.offset";
const MOST_PAGES: i64 = 1_000_000;

processor! {
    /// Writes the queries that fetch a table's new rows page by page, for ExecuteSQL to run.
    ///
    /// With no incoming connection it runs on its schedule. It refuses to write more than a million pages at once.
    GenerateTableFetch = Fetch::described(spec(STANDARD))
        .writes(TABLE, "The table.")
        .writes(COLUMNS, "The columns that are asked for.")
        .writes(CONDITION, "The query's condition.")
        .writes(MAXIMUM_COLUMNS, "The maximum-value columns.")
        .writes(LIMIT, "The size of the page.")
        .writes(OFFSET, "Where it starts.")
        .writes(FRAGMENT_ID, "The same for all pages of one look.")
        .writes(FRAGMENT_INDEX, "The page's place among them, from 0.")
        .writes(FRAGMENT_COUNT, "How many they are.")
        .writes(ERROR, "On failure, the cause.");
    properties {
        fetch: Fetch = group(),
        /// How many rows, or values, a page has. Zero makes one query.
        size: Expr<u32> = key("Partition Size").formerly("gen-table-fetch-partition-size").default("10000"),
        /// A column of whole numbers whose ranges are the pages.
        partitioning: Option<Expr<Text>> = key("Column for Value Partitioning")
            .formerly("gen-table-column-for-val-partitioning").non_empty(),
        /// The order of the rows, where there is no maximum-value column.
        order: Option<Expr<Text>> = key("Custom ORDER BY Column").formerly("gen-table-custom-orderby-column").non_empty(),
        /// Whether an empty FlowFile says that there are no new rows.
        reports_none: bool = key("Output Empty FlowFile on Zero Results")
            .formerly("gen-table-output-flowfile-on-zero-results").default("false"),
    }
    relationships {
        /// The queries.
        SUCCESS = "success",
        /// The incoming FlowFile, when the table could not be looked at.
        _FAILURE = "failure",
    }
    state {
        has_input: bool,
    }
}

/// What there is to fetch: `count` rows, or that many values from `first` on.
struct Extent {
    maxima: Maxima,
    conditions: Vec<String>,
    first: i64,
    count: i64,
}

impl Processor for GenerateTableFetch {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        self.has_input = config.configuration().has_input;
        if self.partitioning.as_ref().and_then(Expr::constant).is_some_and(|column| column.contains(',')) {
            return Err(Cause::invalid("Column for Value Partitioning has a comma", "name one column"));
        }
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let input = session.take();
        if input.is_none() && self.has_input {
            return Ok(());
        }
        match (self.generate(session, input.as_ref()), input) {
            (Ok(pages), input) => {
                pages.into_iter().for_each(|page| session.route(page, SUCCESS));
                input.into_iter().for_each(|input| session.remove(input));
                Ok(())
            }
            (Err(error), Some(input)) => {
                session.fail_unless_cancelled(input.with(ERROR, error.redacted(session)), error.into())
            }
            (Err(error), None) => Err(error.into()),
        }
    }
}

impl GenerateTableFetch {
    fn generate(&self, session: &mut Session, input: Option<&FlowFile>) -> SqlResult<Vec<FlowFile>> {
        let (size, column) = (i64::from(*self.size.eval_with(input)?), optional(&self.partitioning, input)?);
        let Extent { maxima, mut conditions, first, count } = self.measure(session, input, size, column.as_deref())?;
        let pages = if size == 0 { 1 } else { count / size + i64::from(count % size > 0) };
        if pages > MOST_PAGES {
            return Err(SqlError::data(format_args!("there would be {pages} pages: raise the Partition Size")));
        }
        let names = maxima.columns.iter().map(|column| column.name.as_str()).collect::<Vec<_>>().join(", ");
        let (columns, own_order) = (optional(&self.fetch.columns, input)?, optional(&self.order, input)?);
        let order = if names.is_empty() { own_order.as_deref().unwrap_or_default() } else { &names };
        let id = new_uuid();
        let start = |index: i64, content: String, condition: &str| {
            let file = input.map_or_else(|| FlowFile::new(""), |input| input.child("")).with(TABLE, &maxima.table);
            let mut file = file.with(FRAGMENT_ID, &id).with(FRAGMENT_INDEX, index).with(FRAGMENT_COUNT, pages);
            let named = [(COLUMNS, columns.as_deref().unwrap_or_default()), (MAXIMUM_COLUMNS, &names)];
            named.into_iter().filter(|(_, text)| !text.is_empty()).for_each(|(name, text)| file.set(name, text));
            file.set_content(content);
            file.with(CONDITION, condition)
        };
        let joined =
            |conditions: &[String]| if conditions.is_empty() { "1=1".to_owned() } else { conditions.join(" AND ") };
        let mut files = Vec::new();
        for index in 0..pages {
            let mut limit = Some(size).filter(|size| *size > 0);
            let is_open_ended = conditions.is_empty() || self.fetch.condition.is_some();
            if let Some(column) = column.as_deref().filter(|_| index == pages - 1 && is_open_ended && count > 0) {
                conditions.push(format!("{column} <= {}", first + (count - 1)));
                limit = None;
            }
            let page = (size > 0).then(|| Page { offset: first + index * size, limit, column: column.as_deref() });
            let (table, condition, order) = (&maxima.source, &joined(&conditions), if size > 0 { order } else { "" });
            let select = Select { table, columns: columns.as_deref().unwrap_or_default(), condition, order, page };
            let mut file = start(index, self.fetch.database.dialect.select(&select)?, condition);
            limit.into_iter().for_each(|limit| file.set(LIMIT, limit));
            page.into_iter().for_each(|page| file.set(OFFSET, page.offset));
            files.push(file);
        }
        if pages == 0 && self.reports_none {
            files.push(start(0, String::new(), &joined(&conditions)));
        }
        let state = maxima.into_state();
        if state != *session.state(StateScope::Cluster) {
            session.set_state(StateScope::Cluster, state);
        }
        Ok(files)
    }

    fn measure(
        &self,
        session: &Session,
        input: Option<&FlowFile>,
        size: i64,
        column: Option<&str>,
    ) -> SqlResult<Extent> {
        let mut connection = self.fetch.connect(session, input)?;
        let mut maxima = self.fetch.maxima(session, &mut **connection, None, input)?;
        let mut conditions: Vec<_> = maxima.beyond().into_iter().chain(self.fetch.condition(input)?).collect();
        let mut wanted = maxima.greatest();
        match column {
            Some(column) => wanted.extend([format!("MIN({column})"), format!("MAX({column})")]),
            None if size > 0 => wanted.push("COUNT(*)".to_owned()),
            None => {}
        }
        let mut row = Vec::new();
        if !wanted.is_empty() {
            let (columns, condition) = (&wanted.join(", "), &conditions.join(" AND "));
            let select = Select { table: &maxima.source, columns, condition, ..Select::default() };
            row = connection.query(&self.fetch.database.dialect.select(&select)?, &[])?.rows.concat();
        }
        maxima.note_all(&row)?;
        conditions.extend(maxima.within());
        let whole = |value: &Value| value.coerce(&DataType::Long, Formats::none()).map(|number| number.as_long());
        let numbers = row.iter().skip(maxima.columns.len()).map(whole).collect::<Result<Vec<_>, _>>()?;
        let (first, count) = match numbers[..] {
            [Some(least), Some(most)] => (least, most.saturating_sub(least).saturating_add(1)),
            [Some(count)] => (0, count),
            _ => (0, 0),
        };
        Ok(Extent { maxima, conditions, first, count })
    }
}
