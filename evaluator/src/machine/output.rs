//! Where a program's printing goes.

use transform_ir::Type;

use super::{Footprint, Machine};
use crate::{Datum, Fallible, text};

pub(crate) enum Output<'a> {
    /// To a reader, as text.
    Stream(&'a mut dyn FnMut(&str)),
    /// To a comparison.
    Recorded(Transcript),
}

/// What a program printed. Numbers stay values, so that floats can be compared with their slack.
#[derive(Default)]
pub(crate) struct Transcript {
    /// The text, with a `#` for each number.
    pub text: String,
    pub numbers: Vec<(Datum, Type)>,
    footprints: Vec<Footprint>,
}

impl Machine<'_> {
    /// Prints `text`.
    pub fn print(&mut self, text: &str) -> Fallible {
        self.charge(text.len() as u64)?;
        match &mut self.output {
            Output::Stream(print) => print(text),
            Output::Recorded(transcript) => {
                transcript.text.push_str(text);
                transcript.footprints.push(Footprint::new(text.len() + size_of::<Footprint>()));
            }
        }
        Ok(())
    }

    /// Prints a number of type `ty`, as `vector.print` does.
    pub fn print_number(&mut self, number: &Datum, ty: Type) -> Fallible {
        if !number.is_defined() {
            return Err(number.misused("something to print"));
        }
        // Formatting costs as much as some dozens of ops.
        self.charge(32 + u64::from(ty.storage_width()).pow(2) / 4096)?;
        let Output::Recorded(transcript) = &mut self.output else {
            return self.print(&text::printed(number, ty));
        };
        transcript.numbers.push((number.clone(), ty));
        transcript.footprints.push(Footprint::new(size_of::<(Datum, Type, Footprint)>()));
        self.print("#")
    }

    /// Prints what a transform is free to change, such as an address.
    pub(crate) fn print_incidental(&mut self, text: &str) -> Fallible {
        match self.output {
            Output::Stream(_) => self.print(text),
            Output::Recorded(_) => Ok(()),
        }
    }
}
