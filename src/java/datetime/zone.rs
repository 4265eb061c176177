//! `java.time.ZoneId`, and the names of zones.

use std::collections::HashMap;
use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::tz::{Offset, TimeZone};
use smol_str::SmolStr;

use super::format::write_offset;
use super::pattern::OffsetForm;
use super::{Error, Result};

/// A zone's standard, daylight and generic names, short and then in full.
type Names = [&'static str; 6];

static NAMES: LazyLock<HashMap<&str, Names>> = LazyLock::new(|| {
    rows::<7>(include_str!("zone_names.tsv"))
        .flat_map(|[names @ .., ids]| ids.split(' ').map(move |id| (id, names)))
        .collect()
});

/// Each name with the zone that it is parsed as: the short names, then the full ones.
static MEANINGS: LazyLock<[Vec<(&str, &str)>; 2]> = LazyLock::new(|| {
    [1, 2].map(|column| {
        let rows = rows::<3>(include_str!("zones_by_name.tsv"));
        rows.flat_map(|row| row[column].split_terminator(';').map(move |name| (name, row[0]))).collect()
    })
});

fn rows<const N: usize>(table: &'static str) -> impl Iterator<Item = [&'static str; N]> {
    table.lines().filter(|row| !row.starts_with('#')).map(|row| {
        let mut columns = row.split('\t');
        std::array::from_fn(|_| columns.next().unwrap_or(""))
    })
}

/// Every zone id, and the short or full names if asked for, each with the id that it stands for.
pub(super) fn spellings(full_names: Option<bool>) -> impl Iterator<Item = (&'static str, &'static str)> {
    let names = full_names.into_iter().flat_map(|full| MEANINGS[usize::from(full)].iter().copied());
    NAMES.keys().map(|&id| (id, id)).chain(names)
}

/// An offset, if it is within Java's 18 hours.
pub(super) fn offset(seconds: i64) -> Option<Offset> {
    (seconds.abs() <= 18 * 3600).then(|| Offset::from_seconds(seconds as i32).ok())?
}

#[derive(Debug, Clone)]
pub struct Zone {
    id: SmolStr,
    rules: TimeZone,
}

impl Zone {
    pub const UTC: Self = Self { id: SmolStr::new_inline("UTC"), rules: TimeZone::UTC };

    /// `ZoneId.of`: `Europe/Paris`, `UTC`, `Z`, `+02:00` or `GMT+2`. Letter case counts, and `PST` is no id.
    pub fn of(id: &str) -> Result<Self> {
        let prefix = ["UTC", "GMT", "UT"].into_iter().find(|prefix| id.starts_with(prefix)).unwrap_or("");
        let zone = match &id[prefix.len()..] {
            "" if !prefix.is_empty() => Self::fixed(prefix, 0),
            "Z" if prefix.is_empty() => Self::fixed("", 0),
            rest if rest.starts_with(['+', '-']) => parse_offset(rest).and_then(|seconds| Self::fixed(prefix, seconds)),
            _ if NAMES.contains_key(id) => TimeZone::get(id).ok().map(|rules| Self { id: id.into(), rules }),
            _ => None,
        };
        zone.ok_or_else(|| Error::Zone(id.into()))
    }

    /// `TimeZone.getTimeZone`, which also knows old abbreviations such as `PST`, and takes anything else for GMT.
    pub fn of_legacy(id: &str) -> Self {
        const OLD: &str = "ACT=Australia/Darwin AET=Australia/Sydney AGT=America/Argentina/Buenos_Aires \
            ART=Africa/Cairo AST=America/Anchorage BET=America/Sao_Paulo BST=Asia/Dhaka CAT=Africa/Harare \
            CNT=America/St_Johns CST=America/Chicago CTT=Asia/Shanghai EAT=Africa/Addis_Ababa ECT=Europe/Paris \
            EST=America/Panama HST=Pacific/Honolulu IET=America/Indiana/Indianapolis IST=Asia/Kolkata JST=Asia/Tokyo \
            MIT=Pacific/Apia MST=America/Phoenix NET=Asia/Yerevan NST=Pacific/Auckland PLT=Asia/Karachi \
            PNT=America/Phoenix PRT=America/Puerto_Rico PST=America/Los_Angeles SST=Pacific/Guadalcanal \
            VST=Asia/Ho_Chi_Minh";
        let id = OLD.split(' ').find_map(|pair| pair.strip_prefix(id)?.strip_prefix('=')).unwrap_or(id);
        let known = (NAMES.contains_key(id) || id.starts_with("GMT")).then(|| Self::of(id).ok()).flatten();
        known.unwrap_or(Self { id: "GMT".into(), rules: TimeZone::UTC })
    }

    /// `ZoneId.systemDefault`, read once.
    pub fn system() -> &'static Self {
        static SYSTEM: LazyLock<Zone> = LazyLock::new(|| match TimeZone::try_system() {
            Ok(rules) => Zone { id: rules.iana_name().unwrap_or("UTC").into(), rules },
            Err(_) => Zone::UTC,
        });
        &SYSTEM
    }

    pub(super) fn fixed(prefix: &str, seconds: i64) -> Option<Self> {
        let offset = offset(seconds)?;
        let mut id = prefix.to_owned();
        if seconds != 0 || prefix.is_empty() {
            write_offset(OffsetForm::ID, offset.seconds(), &mut id);
        }
        Some(Self { id: id.into(), rules: TimeZone::fixed(offset) })
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn rules(&self) -> &TimeZone {
        &self.rules
    }

    /// The name at an instant or, with none, the name for the whole year.
    pub(super) fn name(&self, full: bool, instant: Option<Timestamp>) -> &str {
        let season = instant.map_or(2, |instant| self.is_summer(instant).into());
        NAMES.get(self.id()).map_or(self.id(), |names| names[3 * usize::from(full) + season])
    }

    /// Some builds of the zone database call Ireland's winter its saving time; Java's never does.
    fn is_summer(&self, instant: Timestamp) -> bool {
        let info = self.rules.to_offset_info(instant);
        if matches!(self.id(), "Europe/Dublin" | "Eire") { info.offset().is_positive() } else { info.dst().is_dst() }
    }
}

/// Reads `+h`, `+hh`, `+hhmm`, `+hh:mm`, `+hhmmss` or `+hh:mm:ss` as seconds.
fn parse_offset(text: &str) -> Option<i64> {
    let digits = match text.as_bytes()[1..] {
        [h] => [b'0', h, b'0', b'0', b'0', b'0'],
        [h, i] => [h, i, b'0', b'0', b'0', b'0'],
        [h, i, m, n] | [h, i, b':', m, n] => [h, i, m, n, b'0', b'0'],
        [h, i, m, n, s, t] | [h, i, b':', m, n, b':', s, t] => [h, i, m, n, s, t],
        _ => return None,
    };
    let seconds = digits.chunks(2).try_fold(0, |total, pair| {
        let part = char::from(pair[0]).to_digit(6)? * 10 + char::from(pair[1]).to_digit(10)?;
        Some(total * 60 + i64::from(part))
    })?;
    Some(if text.starts_with('-') { -seconds } else { seconds })
}
