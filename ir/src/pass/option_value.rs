//! The types that the options of a `#[pass]` can have.

use std::path::PathBuf;

use super::options::OptionKind;
use super::{OptionDef, PassOptions, scan};
use crate::def::Bounds;
use crate::{AttrEnum, Name};

/// The type of a field of a `#[pass]`: `bool`, a number, `String`, `Name`, `PathBuf`, an
/// [`AttrEnum`], an `Option` or `Vec` of those, or a type of your own.
#[diagnostic::on_unimplemented(
    message = "a pass cannot have an option of type `{Self}`",
    note = "use `bool`, a number, `String`, an enum with `#[derive(AttrEnum)]`, or an `Option` or `Vec` of those",
    note = "or write `impl OptionValue for {Self}`"
)]
pub trait OptionValue: Sized {
    /// Whether a `range` can bound it.
    #[doc(hidden)]
    const IS_INTEGER: bool = false;

    /// What `--help` and the reference say of it.
    #[doc(hidden)]
    const KIND: OptionKind =
        OptionKind { describe: Self::describe, may_be_absent: || Self::absent().is_some() };

    /// What the text has to be, as in "an integer".
    fn describe() -> String;

    /// The value that `text` stands for.
    fn parse(text: &str) -> Option<Self>;

    /// The value of an option that is not given and has no default. Without one, it has to be given.
    fn absent() -> Option<Self> {
        None
    }

    /// The value of a field of a `#[pass]`.
    #[doc(hidden)]
    fn read(
        given: &mut PassOptions,
        option: &OptionDef,
        default: Option<Self>,
    ) -> Result<Self, String> {
        given.read(option, default)
    }

    /// Reads all the repetitions of an option, of which there is at least one. The error is the
    /// text at fault.
    #[doc(hidden)]
    fn parse_repeated<'a>(texts: &[&'a str]) -> Result<Self, &'a str> {
        let last = texts.last().copied().unwrap_or_default();
        Self::parse(last).ok_or(last)
    }

    /// How a pipeline writes `value`, if that is a case of an enum.
    #[doc(hidden)]
    fn keyword_of(_value: Option<Self>) -> Option<String> {
        None
    }

    /// Whether all the integers that it holds are within `bounds`.
    #[doc(hidden)]
    fn is_within(&self, _bounds: Bounds) -> bool {
        true
    }
}

/// The option's name alone means true.
#[diagnostic::do_not_recommend]
impl OptionValue for bool {
    fn describe() -> String {
        "true or false".to_owned()
    }

    fn parse(text: &str) -> Option<Self> {
        match text {
            "" | "1" | "true" | "True" | "TRUE" => Some(true),
            "0" | "false" | "False" | "FALSE" => Some(false),
            _ => None,
        }
    }

    fn absent() -> Option<Self> {
        Some(false)
    }
}

macro_rules! from_str {
    ($description:literal for $($ty:ty),+ => $items:tt) => {
        $(from_str!(@one $description $ty $items);)+
    };
    (@one $description:literal $ty:ty { $($item:tt)* }) => {
        #[diagnostic::do_not_recommend]
        impl OptionValue for $ty {
            fn describe() -> String {
                $description.to_owned()
            }

            fn parse(text: &str) -> Option<Self> {
                text.parse().ok()
            }

            $($item)*
        }
    };
}

macro_rules! integers {
    ($description:literal for $($ty:ty),+) => {
        from_str!($description for $($ty),+ => {
            const IS_INTEGER: bool = true;

            fn is_within(&self, bounds: Bounds) -> bool {
                bounds.contains((*self as i128).min(i64::MAX.into()) as i64)
            }
        });
    };
}

integers!("an integer of 8 bits" for i8);
integers!("an integer of 16 bits" for i16);
integers!("an integer" for i32, i64);
integers!("an integer of 8 bits that is not negative" for u8);
integers!("an integer of 16 bits that is not negative" for u16);
integers!("an integer that is not negative" for u32, u64, usize);
from_str!("a number" for f32, f64 => {});
from_str!("text" for String => {});
from_str!("a path" for PathBuf => {});

#[diagnostic::do_not_recommend]
impl OptionValue for Name {
    fn describe() -> String {
        "a name".to_owned()
    }

    fn parse(text: &str) -> Option<Self> {
        Some(Name::new(text))
    }
}

#[diagnostic::do_not_recommend]
impl<T: AttrEnum> OptionValue for T {
    fn describe() -> String {
        let keywords: Vec<&str> = T::DEF.cases.iter().map(|case| case.0).collect();
        format!("one of {}", keywords.join(", "))
    }

    fn keyword_of(value: Option<Self>) -> Option<String> {
        value.map(T::keyword)
    }

    /// Command lines write `-` where attributes write `_`.
    fn parse(text: &str) -> Option<Self> {
        T::from_keyword(text).or_else(|| T::from_keyword(&text.replace('-', "_")))
    }
}

#[diagnostic::do_not_recommend]
impl<T: OptionValue> OptionValue for Option<T> {
    const IS_INTEGER: bool = T::IS_INTEGER;

    fn describe() -> String {
        T::describe()
    }

    fn parse(text: &str) -> Option<Self> {
        T::parse(text).map(Some)
    }

    fn absent() -> Option<Self> {
        Some(None)
    }

    fn parse_repeated<'a>(texts: &[&'a str]) -> Result<Self, &'a str> {
        T::parse_repeated(texts).map(Some)
    }

    fn is_within(&self, bounds: Bounds) -> bool {
        self.iter().all(|value| value.is_within(bounds))
    }
}

/// Elements are separated by commas, and each repetition of the option adds to them.
#[diagnostic::do_not_recommend]
impl<T: OptionValue> OptionValue for Vec<T> {
    const IS_INTEGER: bool = T::IS_INTEGER;

    fn describe() -> String {
        format!("a list, each element {}", T::describe())
    }

    fn parse(text: &str) -> Option<Self> {
        Self::parse_repeated(&[text]).ok()
    }

    fn absent() -> Option<Self> {
        Some(Vec::new())
    }

    fn parse_repeated<'a>(texts: &[&'a str]) -> Result<Self, &'a str> {
        let mut elements = Vec::new();
        for &text in texts {
            for piece in scan::split(text, |c| c == ',').map_err(|_| text)? {
                elements.push(T::parse(scan::unwrap(piece)).ok_or(piece)?);
            }
        }
        Ok(elements)
    }

    fn is_within(&self, bounds: Bounds) -> bool {
        self.iter().all(|value| value.is_within(bounds))
    }
}
