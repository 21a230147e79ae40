//! Data that ops leave for later ops.

use std::any::{Any, TypeId};

use rustc_hash::FxHashMap;

/// At most one value of each type, which lives across the ops of a run.
///
/// ```
/// use transform_runtime::Extensions;
///
/// struct Budget(u32);
///
/// let mut extensions = Extensions::default();
/// extensions.add(Budget(3));
/// extensions.get_mut::<Budget>().unwrap().0 -= 1;
/// assert_eq!(extensions.remove::<Budget>().unwrap().0, 2);
/// assert!(extensions.get::<Budget>().is_none());
/// ```
#[derive(Default)]
pub struct Extensions(FxHashMap<TypeId, Box<dyn Any>>);

impl Extensions {
    /// Stores `extension` in place of any other of its type.
    pub fn add<E: Any>(&mut self, extension: E) {
        self.0.insert(TypeId::of::<E>(), Box::new(extension));
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The extension of type `E`.
    pub fn get<E: Any>(&self) -> Option<&E> {
        self.0.get(&TypeId::of::<E>())?.downcast_ref()
    }

    /// The extension of type `E`, to change it.
    pub fn get_mut<E: Any>(&mut self) -> Option<&mut E> {
        self.0.get_mut(&TypeId::of::<E>())?.downcast_mut()
    }

    /// Takes the extension of type `E` away.
    pub fn remove<E: Any>(&mut self) -> Option<E> {
        self.0.remove(&TypeId::of::<E>())?.downcast().ok().map(|extension| *extension)
    }
}
