//! The names that Java accepts in `\p{...}`.

use super::{Error, Flags, Result};

const CATEGORIES: &str =
    "C Cc Cf Cn Co L LC Ll Lm Lo Lt Lu M Mc Me Mn N Nd Nl No P Pc Pd Pe Pf Pi Po Ps S Sc Sk Sm So Z Zl Zp Zs";
const CASED: &str = r"\p{Lowercase}\p{Uppercase}\p{Lt}";

/// The Unicode blocks that are supported, named in capitals without separators.
const BLOCKS: &[(&str, u32, u32)] = &[
    ("BASICLATIN", 0, 0x7F),
    ("LATIN1SUPPLEMENT", 0x80, 0xFF),
    ("LATINEXTENDEDA", 0x100, 0x17F),
    ("LATINEXTENDEDB", 0x180, 0x24F),
    ("COMBININGDIACRITICALMARKS", 0x300, 0x36F),
    ("GREEK", 0x370, 0x3FF),
    ("CYRILLIC", 0x400, 0x4FF),
    ("HEBREW", 0x590, 0x5FF),
    ("ARABIC", 0x600, 0x6FF),
    ("DEVANAGARI", 0x900, 0x97F),
    ("THAI", 0xE00, 0xE7F),
    ("GENERALPUNCTUATION", 0x2000, 0x206F),
    ("CURRENCYSYMBOLS", 0x20A0, 0x20CF),
    ("CJKSYMBOLSANDPUNCTUATION", 0x3000, 0x303F),
    ("HIRAGANA", 0x3040, 0x309F),
    ("KATAKANA", 0x30A0, 0x30FF),
    ("CJKUNIFIEDIDEOGRAPHS", 0x4E00, 0x9FFF),
    ("HANGULSYLLABLES", 0xAC00, 0xD7AF),
    ("HALFWIDTHANDFULLWIDTHFORMS", 0xFF00, 0xFFEF),
    ("EMOTICONS", 0x1F600, 0x1F64F),
];

/// What goes between the brackets of a class for the property, or `None` if Java does not know the name.
pub(super) fn members(name: &str, flags: Flags) -> Result<Option<String>> {
    let ignore_case = flags.has(Flags::CASE_INSENSITIVE);
    Ok(if let Some((key, value)) = name.split_once('=') {
        match key.to_ascii_lowercase().as_str() {
            "sc" | "script" => script(value),
            "blk" | "block" => Some(block(value)?),
            "gc" | "general_category" => plain(value, ignore_case)?,
            _ => None,
        }
    } else if let Some(name) = name.strip_prefix("In") {
        Some(block(name)?)
    } else if let Some(name) = name.strip_prefix("Is") {
        let binary = binary(name, ignore_case).or_else(|| unicode_posix(name, ignore_case));
        binary.map(String::from).or(plain(name, ignore_case)?).or_else(|| script(name))
    } else {
        let posix = unicode_posix(name, ignore_case).filter(|_| flags.has(Flags::UNICODE_CHARACTER_CLASS));
        posix.map(String::from).or(plain(name, ignore_case)?)
    })
}

fn script(name: &str) -> Option<String> {
    let members = format!(r"\p{{sc={name}}}");
    let plausible = name.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
    (plausible && regex_syntax::parse(&members).is_ok()).then_some(members)
}

fn block(name: &str) -> Result<String> {
    let key = name.replace([' ', '_', '-'], "").to_ascii_uppercase();
    let found = BLOCKS.iter().find(|block| block.0 == key);
    let (_, first, last) = found.ok_or_else(|| Error::Unsupported(format!("the Unicode block {name:?}")))?;
    Ok(format!(r"\x{{{first:X}}}-\x{{{last:X}}}"))
}

fn binary(name: &str, ignore_case: bool) -> Option<&'static str> {
    Some(match name.replace('_', "").to_ascii_uppercase().as_str() {
        "LOWERCASE" | "UPPERCASE" | "TITLECASE" if ignore_case => CASED,
        "LOWERCASE" => r"\p{Lowercase}",
        "UPPERCASE" => r"\p{Uppercase}",
        "TITLECASE" => r"\p{Lt}",
        "ALPHABETIC" => r"\p{Alphabetic}",
        "ASSIGNED" => r"\P{Cn}",
        "CONTROL" => r"\p{Cc}",
        "EMOJI" => r"\p{Emoji}",
        "EMOJICOMPONENT" => r"\p{Emoji_Component}",
        "EMOJIMODIFIER" => r"\p{Emoji_Modifier}",
        "EMOJIMODIFIERBASE" => r"\p{Emoji_Modifier_Base}",
        "EMOJIPRESENTATION" => r"\p{Emoji_Presentation}",
        "EXTENDEDPICTOGRAPHIC" => r"\p{Extended_Pictographic}",
        "HEXDIGIT" => r"\p{Nd}\p{Hex_Digit}",
        "IDEOGRAPHIC" => r"\p{Ideographic}",
        "JOINCONTROL" => r"\p{Join_Control}",
        "LETTER" => r"\p{L}",
        "NONCHARACTERCODEPOINT" => r"\p{Noncharacter_Code_Point}",
        "PUNCTUATION" => r"\p{P}",
        "WHITESPACE" => r"\s",
        "WORD" => r"\w",
        _ => return None,
    })
}

fn unicode_posix(name: &str, ignore_case: bool) -> Option<&'static str> {
    match name.to_ascii_uppercase().as_str() {
        "ALPHA" => binary("Alphabetic", ignore_case),
        "LOWER" => binary("Lowercase", ignore_case),
        "UPPER" => binary("Uppercase", ignore_case),
        "XDIGIT" => binary("Hex_Digit", ignore_case),
        "SPACE" => Some(r"\s"),
        "PUNCT" => Some(r"\p{P}"),
        "ALNUM" => Some(r"\p{Alphabetic}\p{Nd}"),
        "CNTRL" => Some(r"\p{Cc}"),
        "DIGIT" => Some(r"\p{Nd}"),
        "BLANK" => Some(r"\t\p{Zs}"),
        "GRAPH" => Some(r"[^\p{Z}\p{Cc}\p{Cn}]"),
        "PRINT" => Some(r"[^\p{Zl}\p{Zp}\p{Cc}\p{Cn}]"),
        _ => None,
    }
}

/// General categories, the ASCII classes of POSIX, and the tests of `java.lang.Character`.
fn plain(name: &str, ignore_case: bool) -> Result<Option<String>> {
    let members = match name {
        "Lu" | "Ll" | "Lt" if ignore_case => r"\p{LC}",
        "Lower" | "Upper" if ignore_case => "A-Za-z",
        "javaLowerCase" | "javaUpperCase" | "javaTitleCase" if ignore_case => CASED,
        _ if CATEGORIES.split(' ').any(|category| category == name) => return Ok(Some(format!(r"\p{{gc={name}}}"))),
        "Cs" => super::class::NOTHING,
        "LD" | "javaLetterOrDigit" => r"\p{L}\p{Nd}",
        "L1" => r"\x{0}-\x{FF}",
        "all" => r"\x{0}-\x{10FFFF}",
        "ASCII" => r"\x{0}-\x{7F}",
        "Alnum" => "0-9A-Za-z",
        "Alpha" => "A-Za-z",
        "Blank" => r"\t\x{20}",
        "Cntrl" => r"\x{0}-\x{1F}\x{7F}",
        "Digit" => "0-9",
        "Graph" => r"\x{21}-\x{7E}",
        "Lower" => "a-z",
        "Print" => r"\x{20}-\x{7E}",
        "Punct" => r"\x{21}-\x{2F}\x{3A}-\x{40}\x{5B}-\x{60}\x{7B}-\x{7E}",
        "Space" => r"\t-\r\x{20}",
        "Upper" => "A-Z",
        "XDigit" => "0-9A-Fa-f",
        "javaLowerCase" => r"\p{Lowercase}",
        "javaUpperCase" => r"\p{Uppercase}",
        "javaTitleCase" => r"\p{Lt}",
        "javaAlphabetic" => r"\p{Alphabetic}",
        "javaIdeographic" => r"\p{Ideographic}",
        "javaDigit" => r"\p{Nd}",
        "javaDefined" => r"\P{Cn}",
        "javaLetter" => r"\p{L}",
        "javaSpaceChar" => r"\p{Z}",
        "javaWhitespace" => r"\t-\r\x{1C}-\x{1F}[\p{Z}&&[^\x{A0}\x{2007}\x{202F}]]",
        "javaISOControl" => r"\p{Cc}",
        "javaMirrored" => r"\p{Bidi_Mirrored}",
        "javaJavaIdentifierStart" => r"\p{L}\p{Nl}\p{Sc}\p{Pc}",
        _ if name.starts_with("java") && name.contains("Identifier") => {
            return Err(Error::Unsupported(format!(r"\p{{{name}}}")));
        }
        _ => return Ok(None),
    };
    Ok(Some(members.into()))
}
