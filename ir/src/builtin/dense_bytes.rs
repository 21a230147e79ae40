//! Making one dense attribute of others on their bytes. Weights have millions of elements, and an
//! [`Attr`] for each would stay interned for good.

use super::{Attr, AttrKind, Scalar, Type, storage_size};

/// Elements of at most this many bytes have so few values that each is computed once.
const MAX_TABULATED_SIZE: usize = 2;

/// The bytes of a dense attribute of numbers.
#[derive(Clone, Copy)]
struct Packed {
    element: Type,
    size: usize,
    data: &'static [u8],
}

impl Packed {
    fn of(attr: Attr) -> Option<Self> {
        let AttrKind::Dense { ty, data } = *attr.kind() else { return None };
        Some(Self { element: ty.element_type(), size: storage_size(ty.element_type())?, data })
    }

    fn is_splat(self) -> bool {
        self.data.len() == self.size
    }

    fn bytes(self, position: usize) -> Option<&'static [u8]> {
        let start = if self.is_splat() { 0 } else { position.checked_mul(self.size)? };
        self.data.get(start..)?.get(..self.size)
    }
}

/// An empty buffer with room for all the elements of `ty`, and their number.
fn room_for(ty: Type) -> Option<(Vec<u8>, usize)> {
    let count = usize::try_from(ty.num_elements()?).ok()?;
    let mut data = Vec::new();
    // Writing a number goes through a wider one.
    let bytes =
        count.checked_mul(storage_size(ty.element_type())?)?.checked_add(size_of::<u128>())?;
    data.try_reserve_exact(bytes).ok()?;
    Some((data, count))
}

impl Attr {
    /// The same dense elements in the shape of `ty`, which has as many of the same type. The two
    /// attributes share their bytes.
    ///
    /// ```
    /// use transform_ir::{Attr, Type};
    ///
    /// let row: Attr = "dense<[1, 2]> : tensor<2xi8>".parse()?;
    /// let column = row.reshaped(Type::tensor(&[2, 1], Type::i8())).unwrap();
    /// assert_eq!(column.to_string(), "dense<[[1], [2]]> : tensor<2x1xi8>");
    /// # Ok::<(), transform_ir::Diagnostic>(())
    /// ```
    pub fn reshaped(self, ty: Type) -> Option<Self> {
        let old = self.ty()?;
        let fits =
            old.element_type() == ty.element_type() && old.num_elements()? == ty.num_elements()?;
        let kind = match *self.kind() {
            AttrKind::Dense { data, .. } => AttrKind::Dense { ty, data },
            AttrKind::DenseStrings { elements, .. } => AttrKind::DenseStrings { ty, elements },
            _ => return None,
        };
        fits.then(|| Self::sharing(kind))
    }

    /// The same bits as elements of `ty`, which has the same shape and as wide a type of numbers. The two
    /// attributes share their bytes.
    ///
    /// ```
    /// use transform_ir::{Attr, Type};
    ///
    /// let floats: Attr = "dense<[0.0, 2.0]> : tensor<2xf32>".parse()?;
    /// let bits = floats.reinterpreted(Type::tensor(&[2], Type::i32())).unwrap();
    /// assert_eq!(bits.to_string(), "dense<[0, 1073741824]> : tensor<2xi32>");
    /// # Ok::<(), transform_ir::Diagnostic>(())
    /// ```
    pub fn reinterpreted(self, ty: Type) -> Option<Self> {
        let old = Packed::of(self)?;
        let fits = self.ty()?.shape() == ty.shape()
            && old.element.bit_width()? == ty.element_type().bit_width()?;
        fits.then(|| Self::sharing(AttrKind::Dense { ty, data: old.data }))
    }

    /// The dense attribute of type `ty` whose element at each row-major position is that of this one at
    /// `source(position)`, or `filler` where that is `None`. `None` if the elements are no numbers.
    pub fn rearranged(
        self,
        ty: Type,
        filler: Option<Attr>,
        mut source: impl FnMut(usize) -> Option<usize>,
    ) -> Option<Self> {
        let old = Packed::of(self).filter(|old| old.element == ty.element_type())?;
        let filler =
            filler.and_then(|it| Packed::of(Self::splat(Type::tensor(&[], old.element), it)));
        let (mut data, count) = room_for(ty)?;
        for position in 0..count {
            data.extend_from_slice(match source(position) {
                Some(position) => old.bytes(position)?,
                None => filler?.data,
            });
        }
        Some(Self::dense_from_vec(ty, data))
    }

    /// The dense attribute of type `ty` that has `compute` of the corresponding elements of `sources` at
    /// each position. `None` if that ever is, or if the elements are not integers or floats.
    pub fn zip_numbers<const N: usize>(
        sources: [Attr; N],
        ty: Type,
        compute: impl Fn([Scalar; N]) -> Option<Scalar>,
    ) -> Option<Self> {
        let numbers = |&attr: &Attr| Packed::of(attr).filter(|it| !it.element.is_complex());
        let sources: Vec<Packed> = sources.iter().map(numbers).collect::<Option<_>>()?;
        let element = Some(ty.element_type()).filter(|it| it.is_scalar_number())?;
        let (mut data, count) = room_for(ty)?;
        let has_all = |it: &Packed| it.is_splat() || it.data.len() / it.size == count;
        if !sources.iter().all(has_all) {
            return None;
        }
        let append = |position: usize, data: &mut Vec<u8>| {
            let read =
                |it: Packed| Scalar::read(it.element, it.bytes(position).unwrap_or_default());
            compute(std::array::from_fn(|index| read(sources[index])))?.write(element, data);
            Some(())
        };

        let varying: Vec<Packed> = sources.iter().copied().filter(|it| !it.is_splat()).collect();
        match varying[..] {
            [only] if only.size <= MAX_TABULATED_SIZE && count > 1 << (8 * only.size) => {
                tabulate(only, storage_size(element)?, &mut data, append)?;
            }
            _ => (0..count).try_for_each(|position| append(position, &mut data))?,
        }
        Some(Self::dense_from_vec(ty, data))
    }
}

/// Has `append` compute a result of `size` bytes only at the first position of each value of `source`,
/// and copies it to the others.
fn tabulate(
    source: Packed,
    size: usize,
    data: &mut Vec<u8>,
    append: impl Fn(usize, &mut Vec<u8>) -> Option<()>,
) -> Option<()> {
    let mut results: Vec<Option<usize>> = vec![None; 1 << (8 * source.size)];
    for (position, bytes) in source.data.chunks_exact(source.size).enumerate() {
        let value = bytes.iter().fold(0, |value, &byte| value << 8 | usize::from(byte));
        match results[value] {
            // A copy of a known length is no call.
            Some(start) if size == 4 => data.extend_from_within(start..start + 4),
            Some(start) => data.extend_from_within(start..start + size),
            None => {
                results[value] = Some(data.len());
                append(position, data)?;
            }
        }
    }
    Some(())
}
