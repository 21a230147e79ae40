//! Makes a Python package of all the transform ops that are linked in. `docs/python.md` is its manual.
//!
//! With the feature `extension`, a crate of ops says `transform_python::package!(my_ops);` and is built
//! by maturin. The package `transform_opt` is made the same way, of the standard ops alone.
//!
//! | Module | Job |
//! |---|---|
//! | `signature` | The parameters of an op's function, from its declaration |
//! | `literal` | The attribute that a Python value stands for |
//! | `source` | The text of the functions, and of the type stub |
//! | `extension` | The classes, and what a call does |

// The expansion of `package!` names this crate.
extern crate self as transform_python;

#[cfg(feature = "extension")]
mod extension;
#[cfg_attr(not(feature = "extension"), allow(dead_code))]
mod literal;
#[cfg_attr(not(feature = "extension"), allow(dead_code))]
mod signature;
#[cfg_attr(not(feature = "extension"), allow(dead_code))]
mod source;

pub use source::type_stub;
use transform_ops_std as _;
#[cfg(feature = "standard-package")]
use transform_tosa as _;
#[cfg(feature = "extension")]
#[doc(hidden)]
pub use {extension::fill_package, pyo3};

/// Makes the crate a Python extension module of this name, which has a function for each transform op
/// that is linked in.
#[cfg(feature = "extension")]
#[macro_export]
macro_rules! package {
    ($name:ident) => {
        // PyO3's expansion counts as this crate's own code when it is within another macro.
        #[allow(unsafe_code, unsafe_op_in_unsafe_fn)]
        mod python_package {
            use $crate::pyo3::prelude::{Bound, PyModule, PyResult, pymodule};

            /// Runs schedules of MLIR's Transform dialect. Start with `Module` and `transform`.
            #[pymodule(crate = "transform_python::pyo3")]
            fn $name(module: &Bound<'_, PyModule>) -> PyResult<()> {
                $crate::fill_package(module, ::core::stringify!($name))
            }
        }
    };
}

#[cfg(feature = "standard-package")]
package!(transform_opt);
