//! The printer's buffer, and the text that is common to every kind of thing printed.

use std::fmt;

use super::parser::{KEYWORD_REST, KEYWORD_START, is_in_class};
use super::write::{AliasUse, Hole};

/// How IR is printed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PrintOptions {
    /// Prints every op in the generic form.
    pub generic: bool,
    /// Uses no aliases, and numbers values without looking at enclosing ops.
    pub local_scope: bool,
    /// Prints locations.
    pub debug_info: bool,
    /// Prints `{...}` in place of each region.
    pub skip_regions: bool,
    /// Prints `dense_resource<__elided__>` for a dense attribute with more elements, unless it is a splat.
    pub max_elements: Option<usize>,
    /// Prints a dense attribute with more elements as one hexadecimal string. `None` stands for 100.
    pub max_listed_elements: Option<usize>,
    /// Leaves out the resources whose text is longer.
    pub max_resource_length: Option<usize>,
}

/// Writes MLIR text.
///
/// What may get an alias is left as a hole, and named by [`finish`](Self::finish), so the IR is
/// walked only once.
///
/// ```
/// use transform_ir::{AffineMap, PrintOptions, Printer, Resources};
///
/// let mut p = Printer::new(PrintOptions::default());
/// write!(p, "rank {}: ", 1);
/// p.print_attribute(AffineMap::identity(1).into());
/// assert_eq!(p.finish(&Resources::default()), "#map = affine_map<(d0) -> (d0)>\nrank 1: #map");
/// ```
pub struct Printer {
    pub(super) text: String,
    pub(super) holes: Vec<Hole>,
    /// What is to get an alias, in the order of numbering.
    pub(super) alias_uses: Vec<AliasUse>,
    options: PrintOptions,
}

impl Printer {
    /// An empty printer.
    pub fn new(options: PrintOptions) -> Self {
        Self { text: String::new(), holes: Vec::new(), alias_uses: Vec::new(), options }
    }

    /// The options it was made with.
    #[inline]
    pub fn options(&self) -> PrintOptions {
        self.options
    }

    /// An empty printer with the same options, to be [appended](Self::append) later.
    pub(crate) fn fork(&self) -> Printer {
        Self::new(self.options)
    }

    /// Adds what another printer has printed.
    pub(crate) fn append(&mut self, mut other: Printer) {
        let base = self.text.len();
        if base < other.text.len() {
            // Moving text within its buffer touches no new memory.
            other.text.insert_str(0, &self.text);
            self.text = other.text;
        } else {
            self.text.push_str(&other.text);
        }
        self.holes.extend(
            other.holes.into_iter().map(|hole| Hole { offset: base + hole.offset, ..hole }),
        );
        self.alias_uses.extend(other.alias_uses);
    }

    /// Writes text as it is.
    #[inline]
    pub fn write(&mut self, text: &str) {
        // Copying from an empty literal, whose pointer dangles, is very slow with some `memcpy`s.
        if !text.is_empty() {
            self.text.push_str(text);
        }
    }

    /// Makes `write!(printer, ..)` work.
    pub fn write_fmt(&mut self, arguments: fmt::Arguments) {
        fmt::Write::write_fmt(&mut self.text, arguments)
            .expect("a `Display` implementation failed");
    }

    /// Writes a decimal integer.
    #[inline]
    pub fn write_i64(&mut self, value: i64) {
        if value < 0 {
            self.text.push('-');
        }
        let mut digits = [0; 20];
        let (mut rest, mut start) = (value.unsigned_abs(), digits.len());
        loop {
            start -= 1;
            digits[start] = b'0' + (rest % 10) as u8;
            rest /= 10;
            if rest == 0 {
                break;
            }
        }
        self.text.extend(digits[start..].iter().map(|&digit| char::from(digit & 0x7F)));
    }

    /// Prints items with `, ` between them.
    pub fn print_list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        print: impl FnMut(&mut Self, T),
    ) {
        with_commas(self, |p| p, items, print);
    }

    /// Prints a string literal.
    pub fn print_string(&mut self, text: &str) {
        self.print_bytes(text.as_bytes());
    }

    pub(super) fn print_bytes(&mut self, bytes: &[u8]) {
        self.text.push('"');
        for &byte in bytes {
            match byte {
                b'\\' => self.write("\\\\"),
                b' '..=b'~' if byte != b'"' => self.text.push(char::from(byte)),
                _ => {
                    self.text.push('\\');
                    self.write_hex_byte(byte);
                }
            }
        }
        self.text.push('"');
    }

    pub(super) fn write_hex_byte(&mut self, byte: u8) {
        let digit = |nibble: u8| char::from(b"0123456789ABCDEF"[usize::from(nibble)]);
        self.text.extend([digit(byte >> 4), digit(byte & 0xF)]);
    }

    /// Prints `name` bare if it is an identifier, and as a string literal if not.
    pub fn print_keyword_or_string(&mut self, name: &str) {
        let is_bare = name.bytes().next().is_some_and(|first| is_in_class(first, KEYWORD_START))
            && name.bytes().all(|byte| is_in_class(byte, KEYWORD_REST));
        if is_bare { self.write(name) } else { self.print_string(name) }
    }

    /// Prints `@name`.
    pub fn print_symbol_name(&mut self, name: &str) {
        self.write("@");
        self.print_keyword_or_string(name);
    }
}

/// Prints a list for `owner`, which is a [`Printer`] or holds one.
#[inline]
pub(super) fn with_commas<P, T>(
    owner: &mut P,
    printer: impl Fn(&mut P) -> &mut Printer,
    items: impl IntoIterator<Item = T>,
    mut print: impl FnMut(&mut P, T),
) {
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            printer(owner).write(", ");
        }
        print(owner, item);
    }
}
