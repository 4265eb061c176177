//! Writes one sheet as a workbook of its own.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};
use std::sync::LazyLock;

use indexmap::IndexSet;
use quick_xml::escape::escape;
use regex::{Captures, Regex};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{Cell, Sheet};
use crate::flowfile::{Content, ContentWriter};
use crate::record::Value;

const SCHEMAS: &str = "http://schemas.openxmlformats.org";
const MEDIA: &str = "application/vnd.openxmlformats";
/// Lower numbers are Excel's own formats.
const FIRST_FORMAT_ID: usize = 164;

/// An XLSX file with the sheet's values and number formats.
pub fn to_xlsx(sheet: &Sheet) -> io::Result<Content> {
    let formats: IndexSet<&str> = ["General"].into_iter().chain(sheet.formats.iter().map(|code| &**code)).collect();
    Content::write(|output: &mut ContentWriter| {
        let mut zip = ZipWriter::new_stream(output);
        let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Deflated);
        for (path, xml) in parts(sheet, &formats) {
            zip.start_file(path, options)?;
            zip.write_all(xml.as_bytes())?;
        }
        zip.start_file("xl/worksheets/sheet1.xml", options)?;
        write_rows(sheet, &formats, BufWriter::new(&mut zip))?;
        Ok(zip.finish().map(drop)?)
    })
}

fn parts(sheet: &Sheet, formats: &IndexSet<&str>) -> [(&'static str, String); 5] {
    let (main, links) =
        (format!("{SCHEMAS}/spreadsheetml/2006/main"), format!("{SCHEMAS}/officeDocument/2006/relationships"));
    let link =
        |kind: &str, target: &str| format!(r#"<Relationship Id="{kind}" Type="{links}/{kind}" Target="{target}"/>"#);
    let linking =
        |list: String| format!(r#"<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{list}</Relationships>"#);
    let part = |path: &str, kind: &str| {
        format!(r#"<Override PartName="/xl/{path}" ContentType="{MEDIA}-officedocument.spreadsheetml.{kind}+xml"/>"#)
    };
    let types = [
        format!(r#"<Types xmlns="{SCHEMAS}/package/2006/content-types">"#),
        format!(r#"<Default Extension="rels" ContentType="{MEDIA}-package.relationships+xml"/>"#),
        part("workbook.xml", "sheet.main"),
        part("worksheets/sheet1.xml", "worksheet"),
        part("styles.xml", "styles"),
        "</Types>".into(),
    ];
    let workbook = [
        format!(
            r#"<workbook xmlns="{main}" xmlns:r="{links}"><workbookPr date1904="{}"/>"#,
            u8::from(sheet.counts_from_1904)
        ),
        format!(r#"<sheets><sheet name="{}" sheetId="1" r:id="worksheet"/></sheets></workbook>"#, escape(&*sheet.name)),
    ];
    let formats = || (FIRST_FORMAT_ID..).zip(formats).skip(1);
    let styles = [
        format!(r#"<styleSheet xmlns="{main}"><numFmts>"#),
        formats().map(|(id, code)| format!(r#"<numFmt numFmtId="{id}" formatCode="{}"/>"#, escape(*code))).collect(),
        r#"</numFmts><fonts><font/></fonts><fills><fill><patternFill patternType="none"/></fill></fills>"#.into(),
        r#"<borders><border/></borders><cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf numFmtId="0"/>"#.into(),
        formats().map(|(id, _)| format!(r#"<xf numFmtId="{id}" applyNumberFormat="1"/>"#)).collect(),
        r#"</cellXfs><cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>"#.into(),
    ];
    [
        ("[Content_Types].xml", types.concat()),
        ("_rels/.rels", linking(link("officeDocument", "xl/workbook.xml"))),
        ("xl/workbook.xml", workbook.concat()),
        (
            "xl/_rels/workbook.xml.rels",
            linking(link("worksheet", "worksheets/sheet1.xml") + &link("styles", "styles.xml")),
        ),
        ("xl/styles.xml", styles.concat()),
    ]
}

fn write_rows(sheet: &Sheet, formats: &IndexSet<&str>, mut out: impl Write) -> io::Result<()> {
    write!(out, r#"<worksheet xmlns="{SCHEMAS}/spreadsheetml/2006/main"><sheetData>"#)?;
    for row in &sheet.rows {
        let number = u64::from(row.index) + 1;
        write!(out, r#"<row r="{number}">"#)?;
        for cell in &row.cells {
            let style = sheet.formats.get(cell.style).and_then(|code| formats.get_index_of(&**code)).unwrap_or(0);
            write!(out, r#"<c r="{}{number}" s="{style}""#, column_letters(cell.column))?;
            write_value(cell, &mut out)?;
        }
        out.write_all(b"</row>")?;
    }
    out.write_all(b"</sheetData></worksheet>")?;
    out.flush()
}

/// Text is written as an inline string, which is never taken for a formula.
fn write_value(cell: &Cell, out: &mut impl Write) -> io::Result<()> {
    match &cell.value {
        Value::Null => write!(out, "/>"),
        Value::Boolean(_) => write!(out, r#" t="b"><v>{}</v></c>"#, cell.stored()),
        _ if cell.number.is_some() => write!(out, "><v>{}</v></c>", cell.stored()),
        _ => write!(
            out,
            r#" t="inlineStr"><is><t xml:space="preserve">{}</t></is></c>"#,
            escape(encode_controls(&cell.stored()))
        ),
    }
}

/// XML cannot hold most control characters, so the format spells them `_x0001_`. Text that looks so is spelled too.
fn encode_controls(text: &str) -> Cow<'_, str> {
    static SPECIAL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"([\x00-\x08\x0B-\x1F])|_(x[[:xdigit:]]{4}_)").expect("a valid pattern"));
    SPECIAL.replace_all(text, |found: &Captures| {
        format!("_x{:04X}_{}", found[0].as_bytes()[0], found.get(2).map_or("", |rest| rest.as_str()))
    })
}

fn column_letters(column: u32) -> String {
    let before = (column / 26).checked_sub(1).map(column_letters).unwrap_or_default();
    format!("{before}{}", char::from(b'A' + (column % 26) as u8))
}
