//! The numbers that a date and a time are made of, and their names.

use jiff::civil::{Date, Time};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Field {
    Era,
    YearOfEra,
    Year,
    WeekYear,
    Quarter,
    Month,
    WeekOfYear,
    WeekOfMonth,
    /// Days 1 to 7 of a month are its first aligned week.
    AlignedWeek,
    DayOfYear,
    DayOfMonth,
    /// Monday is 1.
    DayOfWeek,
    /// Sunday is 1.
    LocalDayOfWeek,
    JulianDay,
    AmPm,
    /// An index into [`DAY_PERIODS`].
    DayPeriod,
    Hour,
    ClockHour,
    HourOfAmPm,
    ClockHourOfAmPm,
    Minute,
    Second,
    Nano,
    MilliOfDay,
    NanoOfDay,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Style {
    Short,
    Full,
    Narrow,
}

/// The minutes of the day that each period covers: midnight, noon, morning, afternoon, evening, night.
pub(super) const DAY_PERIODS: [(i64, i64); 6] = [(0, 1), (720, 721), (0, 720), (720, 1080), (1080, 1260), (1260, 1440)];
/// The calendar repeats after 400 years, which are this many seconds.
pub(super) const CYCLE_SECONDS: i64 = 146_097 * 86_400;
pub(super) const JULIAN_EPOCH: Date = Date::constant(1858, 11, 17);

impl Field {
    pub const COUNT: usize = Self::NanoOfDay as usize + 1;
    pub const OF_DATE: [Self; 14] = [
        Self::Era,
        Self::YearOfEra,
        Self::Year,
        Self::WeekYear,
        Self::Quarter,
        Self::Month,
        Self::WeekOfYear,
        Self::WeekOfMonth,
        Self::AlignedWeek,
        Self::DayOfYear,
        Self::DayOfMonth,
        Self::DayOfWeek,
        Self::LocalDayOfWeek,
        Self::JulianDay,
    ];

    pub fn is_of_date(self) -> bool {
        self as usize <= Self::JulianDay as usize
    }

    /// The field's value for the date that lies `cycles` times 400 years after `date`.
    pub fn of_date(self, date: Date, cycles: i64) -> Option<i64> {
        let year = i64::from(date.year()) + 400 * cycles;
        let since_sunday = || i64::from(date.weekday().to_sunday_zero_offset());
        // In the US a week starts on Sunday and belongs to the year of its Saturday.
        let saturday = || i64::from(date.day_of_year()) + 6 - since_sunday();
        let in_next_year = || saturday() > date.days_in_year().into();
        Some(match self {
            Self::Era => (year > 0).into(),
            Self::YearOfEra => year.max(1 - year),
            Self::Year => year,
            Self::WeekYear => year + i64::from(in_next_year()),
            Self::Quarter => (i64::from(date.month()) + 2) / 3,
            Self::Month => date.month().into(),
            Self::WeekOfYear if in_next_year() => 1,
            Self::WeekOfYear => (saturday() + 6) / 7,
            Self::WeekOfMonth => (i64::from(date.day()) + 12 - since_sunday()) / 7,
            Self::AlignedWeek => (i64::from(date.day()) + 6) / 7,
            Self::DayOfYear => date.day_of_year().into(),
            Self::DayOfMonth => date.day().into(),
            Self::DayOfWeek => date.weekday().to_monday_one_offset().into(),
            Self::LocalDayOfWeek => since_sunday() + 1,
            Self::JulianDay => date.duration_since(JULIAN_EPOCH).as_secs() / 86_400 + 146_097 * cycles,
            _ => return None,
        })
    }

    pub fn of_time(self, time: Time) -> Option<i64> {
        let hour = i64::from(time.hour());
        let minutes = hour * 60 + i64::from(time.minute());
        let nanos = (minutes * 60 + i64::from(time.second())) * 1_000_000_000 + i64::from(time.subsec_nanosecond());
        Some(match self {
            Self::AmPm => hour / 12,
            Self::DayPeriod => (0..6).find(|&period| in_day_period(period, minutes))?,
            Self::Hour => hour,
            Self::ClockHour => (hour + 23) % 24 + 1,
            Self::HourOfAmPm => hour % 12,
            Self::ClockHourOfAmPm => (hour + 11) % 12 + 1,
            Self::Minute => time.minute().into(),
            Self::Second => time.second().into(),
            Self::Nano => time.subsec_nanosecond().into(),
            Self::MilliOfDay => nanos / 1_000_000,
            Self::NanoOfDay => nanos,
            _ => return None,
        })
    }

    /// Each value that has a name, with that name.
    pub fn names(self, style: Style) -> impl DoubleEndedIterator<Item = (i64, &'static str)> {
        const MONTHS: [&str; 12] = [
            "January",
            "February",
            "March",
            "April",
            "May",
            "June",
            "July",
            "August",
            "September",
            "October",
            "November",
            "December",
        ];
        const DAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
        let (first, names): (i64, &[&str]) = match (self, style) {
            (Self::Month, _) => (1, &MONTHS),
            (Self::DayOfWeek, _) => (1, &DAYS),
            (Self::Era, Style::Short) => (0, &["BC", "AD"]),
            (Self::Era, Style::Full) => (0, &["Before Christ", "Anno Domini"]),
            (Self::Era, Style::Narrow) => (0, &["B", "A"]),
            (Self::Quarter, Style::Short) => (1, &["Q1", "Q2", "Q3", "Q4"]),
            (Self::Quarter, Style::Full) => (1, &["1st quarter", "2nd quarter", "3rd quarter", "4th quarter"]),
            (Self::Quarter, Style::Narrow) => (1, &["1", "2", "3", "4"]),
            (Self::AmPm, Style::Narrow) => (0, &["a", "p"]),
            (Self::AmPm, _) => (0, &["AM", "PM"]),
            (Self::DayPeriod, Style::Narrow) => {
                (0, &["mi", "n", "in the morning", "in the afternoon", "in the evening", "at night"])
            }
            (Self::DayPeriod, _) => {
                (0, &["midnight", "noon", "in the morning", "in the afternoon", "in the evening", "at night"])
            }
            _ => (0, &[]),
        };
        names.iter().enumerate().map(move |(index, &name)| {
            let name = match (self, style) {
                (Self::Month | Self::DayOfWeek, Style::Short) => &name[..3],
                (Self::Month | Self::DayOfWeek, Style::Narrow) => &name[..1],
                _ => name,
            };
            (first + index as i64, name)
        })
    }
}

pub(super) fn in_day_period(period: i64, minute_of_day: i64) -> bool {
    let (from, to) = DAY_PERIODS[period as usize];
    (from..to).contains(&minute_of_day)
}
