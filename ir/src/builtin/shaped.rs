//! Tensor, memref and vector types.

use smallvec::SmallVec;

use super::{
    AffineExpr, AffineExprKind, AffineMap, AffineOperator, Attr, AttrKind, Type, TypeKind,
};

/// A size, stride or offset that is only known at run time, written `?`.
pub const DYNAMIC: i64 = i64::MIN;

impl Type {
    /// A ranked tensor with no encoding.
    pub fn tensor(shape: &[i64], element: Type) -> Self {
        Self::tensor_with(shape, element, None)
    }

    /// A ranked tensor.
    pub fn tensor_with(shape: &[i64], element: Type, encoding: Option<Attr>) -> Self {
        Self::new(TypeKind::Tensor { shape, element, encoding })
    }

    /// A vector with no scalable dimension.
    pub fn vector(shape: &[i64], element: Type) -> Self {
        Self::scalable_vector(shape, &[], element)
    }

    /// A vector. Dimensions past the end of `scalable` are fixed.
    pub fn scalable_vector(shape: &[i64], scalable: &[bool], element: Type) -> Self {
        let mut flags = SmallVec::<[bool; 8]>::from_slice(scalable);
        flags.resize(shape.len(), false);
        Self::new(TypeKind::Vector { shape, scalable: &flags, element })
    }

    /// A ranked memref with the identity layout, in the default memory space.
    pub fn memref(shape: &[i64], element: Type) -> Self {
        Self::memref_with(shape, element, None, None)
    }

    /// A ranked memref.
    pub fn memref_with(
        shape: &[i64],
        element: Type,
        layout: Option<Attr>,
        memory_space: Option<Attr>,
    ) -> Self {
        Self::new(TypeKind::MemRef { shape, element, layout, memory_space })
    }

    /// Whether this is a tensor, ranked or not.
    #[inline]
    pub fn is_tensor(self) -> bool {
        matches!(self.kind(), TypeKind::Tensor { .. } | TypeKind::UnrankedTensor { .. })
    }

    /// Whether this is a ranked tensor.
    #[inline]
    pub fn is_ranked_tensor(self) -> bool {
        matches!(self.kind(), TypeKind::Tensor { .. })
    }

    /// Whether this is a memref, ranked or not.
    #[inline]
    pub fn is_memref(self) -> bool {
        matches!(self.kind(), TypeKind::MemRef { .. } | TypeKind::UnrankedMemRef { .. })
    }

    /// Whether this is a ranked memref.
    #[inline]
    pub fn is_ranked_memref(self) -> bool {
        matches!(self.kind(), TypeKind::MemRef { .. })
    }

    /// Whether this is a vector.
    #[inline]
    pub fn is_vector(self) -> bool {
        matches!(self.kind(), TypeKind::Vector { .. })
    }

    /// Whether this is a vector with a scalable dimension.
    pub fn is_scalable(self) -> bool {
        self.scalable_dims().contains(&true)
    }

    /// Whether this is a tensor, memref or vector.
    #[inline]
    pub fn is_shaped(self) -> bool {
        self.element_type() != self
    }

    /// Whether this type is ranked and has no `?` dimension.
    pub fn has_static_shape(self) -> bool {
        self.shape().is_some_and(|shape| !shape.contains(&DYNAMIC))
    }

    /// The sizes of a ranked type.
    #[inline]
    pub fn shape(self) -> Option<&'static [i64]> {
        match *self.kind() {
            TypeKind::Vector { shape, .. }
            | TypeKind::Tensor { shape, .. }
            | TypeKind::MemRef { shape, .. } => Some(shape),
            _ => None,
        }
    }

    /// The number of dimensions of a ranked type.
    #[inline]
    pub fn rank(self) -> Option<usize> {
        self.shape().map(<[i64]>::len)
    }

    /// The number of `?` dimensions.
    pub fn num_dynamic_dims(self) -> usize {
        self.shape().unwrap_or_default().iter().filter(|&&size| size == DYNAMIC).count()
    }

    /// The element type of a shaped type. Any other type is its own.
    #[inline]
    pub fn element_type(self) -> Type {
        match *self.kind() {
            TypeKind::Vector { element, .. }
            | TypeKind::Tensor { element, .. }
            | TypeKind::UnrankedTensor { element }
            | TypeKind::MemRef { element, .. }
            | TypeKind::UnrankedMemRef { element, .. } => element,
            _ => self,
        }
    }

    /// The product of the sizes, if they are static and it fits.
    pub fn num_elements(self) -> Option<i64> {
        let shape = self.shape().filter(|_| self.has_static_shape())?;
        if shape.contains(&0) {
            return Some(0);
        }
        shape.iter().try_fold(1i64, |count, &size| count.checked_mul(size))
    }

    /// The same sort of container with another shape. A type that is not shaped stays as it is.
    pub fn with_shape(self, shape: &[i64]) -> Type {
        let element = self.element_type();
        if self.is_vector() {
            Self::scalable_vector(shape, self.scalable_dims(), element)
        } else if self.is_tensor() {
            Self::tensor_with(shape, element, self.encoding())
        } else if self.is_memref() {
            Self::memref_with(shape, element, self.layout(), self.memory_space())
        } else {
            self
        }
    }

    /// The same container of another element type, or just that type if this one is not shaped.
    pub fn with_element_type(self, new_element: Type) -> Type {
        let mut kind = *self.kind();
        match &mut kind {
            TypeKind::Vector { element, .. }
            | TypeKind::Tensor { element, .. }
            | TypeKind::UnrankedTensor { element }
            | TypeKind::MemRef { element, .. }
            | TypeKind::UnrankedMemRef { element, .. } => *element = new_element,
            _ => return new_element,
        }
        Self::new(kind)
    }

    /// For each dimension of a vector, whether it is scalable. Empty for other types.
    pub fn scalable_dims(self) -> &'static [bool] {
        match *self.kind() {
            TypeKind::Vector { scalable, .. } => scalable,
            _ => &[],
        }
    }

    /// The encoding of a ranked tensor.
    pub fn encoding(self) -> Option<Attr> {
        match *self.kind() {
            TypeKind::Tensor { encoding, .. } => encoding,
            _ => None,
        }
    }

    /// The layout of a ranked memref, unless it is the identity.
    pub fn layout(self) -> Option<Attr> {
        match *self.kind() {
            TypeKind::MemRef { layout, .. } => layout,
            _ => None,
        }
    }

    /// The memory space of a memref, unless it is the default.
    pub fn memory_space(self) -> Option<Attr> {
        match *self.kind() {
            TypeKind::MemRef { memory_space, .. }
            | TypeKind::UnrankedMemRef { memory_space, .. } => memory_space,
            _ => None,
        }
    }

    /// The strides and offset of a ranked memref, if its layout can be put that way.
    ///
    /// ```
    /// use transform_ir::{DYNAMIC, Type};
    ///
    /// let buffer = Type::memref(&[2, DYNAMIC, 4], Type::f32());
    /// assert_eq!(buffer.strides_and_offset(), Some((vec![DYNAMIC, 4, 1], 0)));
    /// ```
    pub fn strides_and_offset(self) -> Option<(Vec<i64>, i64)> {
        let TypeKind::MemRef { shape, layout, .. } = *self.kind() else { return None };
        match layout.map(Attr::kind) {
            None => Some((row_major_strides(shape), 0)),
            Some(&AttrKind::Strided { offset, strides }) => Some((strides.to_vec(), offset)),
            Some(&AttrKind::AffineMap(map)) => strides_of_map(map),
            Some(_) => None,
        }
    }

    /// Whether a tensor may have elements of this type.
    pub fn is_valid_tensor_element(self) -> bool {
        self.is_scalar_number() || self.is_complex() || self.is_vector() || self.is_from_dialect()
    }

    /// Whether a memref may have elements of this type.
    pub fn is_valid_memref_element(self) -> bool {
        self.is_valid_tensor_element() || self.is_memref()
    }

    /// Whether a vector may have elements of this type.
    pub fn is_valid_vector_element(self) -> bool {
        self.is_scalar_number() || self.is_from_dialect()
    }
}

fn row_major_strides(shape: &[i64]) -> Vec<i64> {
    let mut strides = vec![0; shape.len()];
    let mut running = 1;
    for (stride, &size) in strides.iter_mut().zip(shape).rev() {
        *stride = running;
        let is_known = running != DYNAMIC && size > 0;
        running = running.checked_mul(size).filter(|_| is_known).unwrap_or(DYNAMIC);
    }
    strides
}

fn strides_of_map(map: AffineMap) -> Option<(Vec<i64>, i64)> {
    let &[address] = map.simplify().results() else { return None };
    let mut strides = vec![AffineExpr::constant(0); map.num_dims()];
    let mut offset = AffineExpr::constant(0);
    let mut terms = vec![(address, AffineExpr::constant(1))];
    while let Some((term, factor)) = terms.pop() {
        match term.kind() {
            AffineExprKind::Dim(dim) => {
                let stride = strides.get_mut(dim)?;
                *stride = *stride + factor;
            }
            AffineExprKind::Symbol(_) | AffineExprKind::Constant(_) => {
                offset = offset + term * factor
            }
            AffineExprKind::Add(lhs, rhs) => terms.extend([(lhs, factor), (rhs, factor)]),
            _ => {
                let (AffineOperator::Mul, lhs, rhs) = term.as_binary()? else { return None };
                let (scale, scaled) =
                    if rhs.is_symbolic_or_constant() { (rhs, lhs) } else { (lhs, rhs) };
                terms.push((scaled, factor * scale));
            }
        }
    }
    let known = |expr: AffineExpr| {
        expr.simplify(map.num_dims(), map.num_symbols()).as_constant().unwrap_or(DYNAMIC)
    };
    Some((strides.into_iter().map(known).collect(), known(offset)))
}
