//! Types.

use smallvec::SmallVec;

use crate::builtin::{Attr, AttrKind, DYNAMIC, FloatKind, Signedness, Type, TypeKind};
use crate::limits::MAX_INTEGER_WIDTH;
use crate::text::{ParseResult, Parser};

type Shape = SmallVec<[i64; 8]>;

/// The longest type or map that is remembered by its text.
const MAX_CACHED_LENGTH: usize = 256;

fn integer_keyword(keyword: &str) -> Option<(Signedness, &str)> {
    let (signedness, digits) = match keyword.as_bytes() {
        [b'i', _, ..] => (Signedness::Signless, &keyword[1..]),
        [b's', b'i', _, ..] => (Signedness::Signed, &keyword[2..]),
        [b'u', b'i', _, ..] => (Signedness::Unsigned, &keyword[2..]),
        _ => return None,
    };
    digits.bytes().all(|byte| byte.is_ascii_digit()).then_some((signedness, digits))
}

fn is_container_keyword(keyword: &str) -> bool {
    matches!(keyword, "tensor" | "memref" | "vector" | "complex" | "tuple")
}

#[inline]
fn simple_type(keyword: &str) -> Option<Type> {
    Some(match keyword {
        "index" => Type::index(),
        "f32" => Type::f32(),
        "i32" => Type::i32(),
        "i64" => Type::i64(),
        "i1" => Type::i1(),
        "none" => Type::none(),
        _ => Type::float(FloatKind::from_name(keyword)?),
    })
}

impl<'s> Parser<'s> {
    /// Whether a type comes next.
    pub fn at_type(&self) -> bool {
        matches!(self.peek_byte(), b'(' | b'!')
            || self.peek_keyword().is_some_and(|keyword| {
                is_container_keyword(keyword)
                    || simple_type(keyword).is_some()
                    || integer_keyword(keyword).is_some()
            })
    }

    /// Reads a type.
    pub fn parse_type(&mut self) -> ParseResult<Type> {
        let keyword = match self.peek_byte() {
            b'(' => return self.nested(Self::parse_function_type),
            b'!' => return self.nested(Self::parse_extended_type),
            _ => self.peek_keyword().unwrap_or_default(),
        };
        if is_container_keyword(keyword) {
            return self.parse_container_type(keyword);
        }
        let ty = match (simple_type(keyword), integer_keyword(keyword)) {
            (Some(ty), _) => ty,
            (_, Some((signedness, digits))) => match digits.parse() {
                Ok(width @ ..=MAX_INTEGER_WIDTH) => {
                    Type::new(TypeKind::Integer { width, signedness })
                }
                _ => {
                    let limit = MAX_INTEGER_WIDTH;
                    return Err(
                        self.error(format_args!("integer bitwidth is limited to {limit} bits"))
                    );
                }
            },
            _ => return Err(self.wrong_token("expected a type")),
        };
        self.advance(keyword.len());
        Ok(ty)
    }

    /// Reads `: type`.
    pub fn parse_colon_type(&mut self) -> ParseResult<Type> {
        self.expect(":")?;
        self.parse_type()
    }

    /// Reads one or more comma-separated types.
    pub fn parse_type_list(&mut self) -> ParseResult<Vec<Type>> {
        let mut types = vec![self.parse_type()?];
        while self.eat(",") {
            types.push(self.parse_type()?);
        }
        Ok(types)
    }

    /// Reads what follows an arrow: `type` or `(types)`.
    pub fn parse_function_results(&mut self) -> ParseResult<Vec<Type>> {
        if self.at("(") {
            return self.parse_list("(", ")", Self::parse_type);
        }
        Ok(vec![self.parse_type()?])
    }

    /// Reads `-> type` or `-> (types)`, if an arrow comes next.
    pub fn parse_optional_arrow_types(&mut self) -> ParseResult<Vec<Type>> {
        if self.eat("->") { self.parse_function_results() } else { Ok(Vec::new()) }
    }

    fn parse_function_type(&mut self) -> ParseResult<Type> {
        let mut types = SmallVec::<[Type; 8]>::new();
        self.parse_delimited("(", ")", |p| p.parse_type().map(|ty| types.push(ty)))?;
        let num_inputs = types.len();
        self.expect("->")?;
        if self.at("(") {
            self.parse_delimited("(", ")", |p| p.parse_type().map(|ty| types.push(ty)))?;
        } else {
            types.push(self.parse_type()?);
        }
        Ok(Type::function(&types[..num_inputs], &types[num_inputs..]))
    }

    /// The text from here to the `>` that seems to close the first `<`, as a key for a cache.
    ///
    /// An alias definition gets none, since it must measure everything that it contains.
    pub(super) fn cache_key(&self) -> Option<&'s str> {
        if self.definitions.is_in_alias {
            return None;
        }
        let rest = &self.text.as_bytes()[self.offset..];
        let window = &rest[..rest.len().min(MAX_CACHED_LENGTH)];
        let mut open = 0;
        let last = memchr::memchr2_iter(b'<', b'>', window).find(|&at| {
            match window[at] {
                b'<' => open += 1,
                _ if window[..at].ends_with(b"-") => return false,
                _ => open -= 1,
            }
            open == 0
        })?;
        Some(&self.text[self.offset..=self.offset + last])
    }

    /// Whether exactly `key` has been read since `start`.
    pub(super) fn has_read(&mut self, start: usize, key: &str) -> bool {
        let end = std::mem::replace(&mut self.offset, start);
        self.advance(key.len());
        std::mem::replace(&mut self.offset, end) == end
    }

    fn parse_container_type(&mut self, keyword: &str) -> ParseResult<Type> {
        let (start, key) = (self.offset, self.cache_key());
        if let Some((key, &ty)) = key.and_then(|key| self.known_types.get_key_value(key)) {
            self.advance(key.len());
            return Ok(ty);
        }
        self.advance(keyword.len());
        let ty = self.nested(|p| {
            if keyword == "tuple" {
                return Ok(Type::tuple(&p.parse_list("<", ">", Self::parse_type)?));
            }
            p.expect("<")?;
            let ty = match keyword {
                "tensor" => p.parse_tensor_body()?,
                "memref" => p.parse_memref_body()?,
                "vector" => p.parse_vector_body()?,
                _ => Type::complex(p.parse_element_type("complex", |ty| ty.bit_width().is_some())?),
            };
            p.expect(">")?;
            Ok(ty)
        })?;
        if let Some(key) = key.filter(|key| self.has_read(start, key)) {
            self.known_types.insert(key, ty);
        }
        Ok(ty)
    }

    fn parse_element_type(
        &mut self,
        container: &str,
        is_valid: fn(Type) -> bool,
    ) -> ParseResult<Type> {
        let start = self.position();
        let element = self.parse_type()?;
        if is_valid(element) {
            return Ok(element);
        }
        Err(self.error_at(start, format_args!("invalid {container} element type '{element}'")))
    }

    /// Reads a decimal size. In a shape, `0x4` is two sizes and not a hexadecimal number.
    pub(crate) fn parse_size(&mut self) -> ParseResult<i64> {
        let end = self.scan(self.offset, |byte| byte.is_ascii_digit());
        let size =
            self.text[self.offset..end].parse().map_err(|_| self.error("invalid dimension"))?;
        self.take_until(end);
        Ok(size)
    }

    /// Reads `*x`, which gives `None`, or sizes that are each followed by `x`.
    fn parse_shape(&mut self) -> ParseResult<Option<Shape>> {
        if self.eat("*") {
            return self.expect("x").map(|()| None);
        }
        let mut shape = Shape::new();
        while matches!(self.peek_byte(), b'?' | b'0'..=b'9') {
            shape.push(if self.eat("?") { DYNAMIC } else { self.parse_size()? });
            self.expect("x")?;
        }
        Ok(Some(shape))
    }

    fn parse_tensor_body(&mut self) -> ParseResult<Type> {
        let shape = self.parse_shape()?;
        let element = self.parse_element_type("tensor", Type::is_valid_tensor_element)?;
        let encoding =
            if self.eat(",") && self.at_attribute() { Some(self.parse_attribute()?) } else { None };
        match shape {
            Some(shape) => Ok(Type::tensor_with(&shape, element, encoding)),
            None if encoding.is_some() => {
                Err(self.error("cannot apply encoding to unranked tensor"))
            }
            None => Ok(Type::new(TypeKind::UnrankedTensor { element })),
        }
    }

    fn parse_memref_body(&mut self) -> ParseResult<Type> {
        let start = self.position();
        let shape = self.parse_shape()?;
        let element = self.parse_element_type("memref", Type::is_valid_memref_element)?;
        let (mut layout, mut memory_space) = (None, None);
        while self.eat(",") {
            let attr = self.parse_attribute()?;
            // A dialect's attribute is taken for a memory space, until one follows it.
            if layout.is_none() && shape.is_some() {
                layout = memory_space.take_if(|first: &mut Attr| first.is_from_dialect());
            }
            if memory_space.is_some() {
                return Err(
                    self.error("the memory space must come once, and last, in a memref type")
                );
            }
            let layout_rank = match *attr.kind() {
                AttrKind::AffineMap(map) => map.num_dims(),
                AttrKind::Strided { strides, .. } => strides.len(),
                _ if is_memory_space(attr) => {
                    memory_space = Some(attr);
                    continue;
                }
                _ => {
                    return Err(
                        self.error_at(start, format_args!("unsupported memory space {attr}"))
                    );
                }
            };
            let Some(rank) = shape.as_ref().map(|shape| shape.len()) else {
                return Err(self.error("an unranked memref cannot have a layout"));
            };
            if layout_rank != rank {
                let message =
                    format!("the layout has {layout_rank} dimensions, but the memref has {rank}");
                return Err(self.error_at(start, message));
            }
            layout = Some(attr);
        }
        Ok(match shape {
            Some(shape) => Type::memref_with(&shape, element, layout, memory_space),
            None => Type::new(TypeKind::UnrankedMemRef { element, memory_space }),
        })
    }

    fn parse_vector_body(&mut self) -> ParseResult<Type> {
        let (mut shape, mut scalable) = (Shape::new(), SmallVec::<[bool; 8]>::new());
        while matches!(self.peek_byte(), b'[' | b'0'..=b'9') {
            let (start, is_scalable) = (self.position(), self.eat("["));
            let size = self.parse_size()?;
            if size == 0 {
                return Err(self.error_at(start, "vector types must have positive constant sizes"));
            }
            if is_scalable {
                self.expect("]")?;
            }
            self.expect("x")?;
            shape.push(size);
            scalable.push(is_scalable);
        }
        let element = self.parse_element_type("vector", Type::is_valid_vector_element)?;
        Ok(Type::scalable_vector(&shape, &scalable, element))
    }
}

fn is_memory_space(attr: Attr) -> bool {
    attr.is_integer()
        || attr.as_bytes().is_some()
        || attr.as_dictionary().is_some()
        || attr.is_from_dialect()
}
