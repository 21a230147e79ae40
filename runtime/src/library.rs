//! Libraries of named sequences: reading them, and linking them to each other and to a script.

use std::path::{Path, PathBuf};

use transform_ir::limits::with_stack;
use transform_ir::pass::{Pass, PassContext};
use transform_ir::text::function::{argument_attrs, signature};
use transform_ir::{
    Attr, Diagnostic, Dictionary, InsertPoint, Ir, Location, Mapping, Name, Op, OpState, Rewriter,
    Trait, VerifyResult, pass, verify,
};

use crate::input::Input;

/// Marks a symbol table that may hold named sequences.
pub const WITH_NAMED_SEQUENCE: &str = "transform.with_named_sequence";
/// Marks an argument that a named sequence consumes.
pub const CONSUMED: &str = "transform.consumed";
/// Marks an argument that a named sequence only reads.
pub const READONLY: &str = "transform.readonly";

/// In a [`PassContext`]: the libraries loaded so far, as one module.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Preloaded(pub Op);

/// In a [`PassContext`]: the module that holds the script, when the payload does not.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Script(pub Op);

/// Loads libraries of named sequences for the interpreter.
#[pass(name = "transform-preload-library")]
struct PreloadLibraryPass {
    /// Files, and folders of `.mlir` files.
    transform_library_paths: Vec<PathBuf>,
}

impl Pass for PreloadLibraryPass {
    fn run(&self, _: Op, rw: &mut Rewriter, cx: &mut PassContext) -> VerifyResult {
        preload(rw, &self.transform_library_paths, cx)
    }
}

/// Reads files, and the `.mlir` files in folders, into the [`Preloaded`] library of `cx`.
pub(crate) fn preload(rw: &mut Rewriter, paths: &[PathBuf], cx: &mut PassContext) -> VerifyResult {
    for path in paths {
        for file in files_at(path).map_err(|error| unreadable(path, error))? {
            let input =
                Input::open(&mut cx.sources, &file).map_err(|error| unreadable(&file, error))?;
            let module = input.parse(rw, cx)?;
            verify(rw, module)?;
            let merged =
                cx.get::<Preloaded>().map_or_else(|| empty_library(rw), |library| library.0);
            cx.insert(Preloaded(merged));
            merge(rw, merged, module)?;
        }
    }
    Ok(())
}

fn files_at(path: &Path) -> std::io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files =
        path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    files.retain(|file| {
        file.is_file() && file.extension().is_some_and(|extension| extension == "mlir")
    });
    files.sort();
    Ok(files)
}

fn unreadable(path: &Path, error: std::io::Error) -> Diagnostic {
    let message = format_args!("cannot read the transform library '{}': {error}", path.display());
    Diagnostic::error(Location::UNKNOWN, message)
}

fn empty_library(rw: &mut Rewriter) -> Op {
    let body = rw.create_region();
    rw.append_block(body, &[]);
    let state = OpState::new("builtin.module", Location::UNKNOWN);
    rw.create_detached(state.attr(WITH_NAMED_SEQUENCE, Attr::unit()).region(body))
}

/// Copies the symbols of `library` into the symbol table `into`.
///
/// A declaration gives way to the public definition of its name. Private symbols are renamed where
/// they clash, and two public definitions of one name are an error.
pub fn link(rw: &mut Rewriter, into: Op, library: Op) -> VerifyResult {
    let copy = empty_library(rw);
    let mut mapping = Mapping::new();
    for symbol in symbols(rw, library) {
        rw.at(end_of(rw, copy)?, |rw| rw.clone_op(symbol, &mut mapping));
    }
    merge(rw, into, copy)
}

/// Moves the symbols of `source` into `target`, and erases `source`.
fn merge(rw: &mut Rewriter, target: Op, source: Op) -> VerifyResult {
    for symbol in symbols(rw, target) {
        let Some(other) = namesake(rw, source, symbol) else { continue };
        if gives_way(rw, symbol, other) || gives_way(rw, other, symbol) {
            continue;
        }
        let Some(private) = [symbol, other].into_iter().find(|&op| is_private(rw, op)) else {
            let name = symbol.symbol_name(rw).map_or("", |name| name.as_str());
            return Err(Diagnostic::error(
                symbol.location(rw),
                format_args!("doubly defined symbol @{name}"),
            )
            .with_note(other.location(rw), "previously defined here"));
        };
        rename(rw, private, [target, source]);
    }
    for symbol in symbols(rw, source) {
        match namesake(rw, target, symbol) {
            Some(other) if gives_way(rw, symbol, other) => {
                resolve(rw, symbol, other)?;
                continue;
            }
            Some(other) => resolve(rw, other, symbol)?,
            None => {}
        }
        rw.move_op(symbol, end_of(rw, target)?);
    }
    rw.erase_op(source);
    verify(rw, target)
}

fn end_of(ir: &Ir, table: Op) -> Result<InsertPoint, Diagnostic> {
    let body = table.regions(ir).next().and_then(|region| region.entry(ir));
    let body = body.ok_or_else(|| table.error(ir, "has no body to link a library into"))?;
    let terminator = body.last_op(ir).filter(|op| op.has_trait(ir, Trait::Terminator));
    Ok(terminator.map_or(InsertPoint::End(body), InsertPoint::Before))
}

fn symbols(ir: &Ir, table: Op) -> Vec<Op> {
    let ops = table.regions(ir).flat_map(|region| region.ops(ir));
    ops.filter(|op| op.symbol_name(ir).is_some()).collect()
}

fn namesake(ir: &Ir, table: Op, symbol: Op) -> Option<Op> {
    ir.lookup_symbol(table, symbol.symbol_name(ir)?)
}

fn is_private(ir: &Ir, symbol: Op) -> bool {
    symbol.attr(ir, "sym_visibility") == Some(Attr::string("private"))
}

/// Whether `declaration` has no body and may be replaced by `definition`.
fn gives_way(ir: &Ir, declaration: Op, definition: Op) -> bool {
    let is_function = |op: Op| op.has_trait(ir, Trait::FunctionLike);
    let is_external = |op: Op| op.regions(ir).all(|region| region.is_empty(ir));
    is_function(declaration)
        && is_function(definition)
        && is_external(declaration)
        && (!is_private(ir, definition) || is_external(definition))
}

/// Erases `declaration`, once `definition` is known to keep its promises.
fn resolve(rw: &mut Rewriter, declaration: Op, definition: Op) -> VerifyResult {
    let (inputs, results) = signature(rw, definition).unwrap_or_default();
    let location = declaration.location(rw);
    if signature(rw, declaration) != Some((inputs, results)) {
        let ty = transform_ir::Type::function(inputs, results);
        let message = format_args!("external definition has a mismatching signature ({ty})");
        return Err(Diagnostic::error(location, message));
    }
    for index in 0..inputs.len() {
        let mark = |op| {
            [CONSUMED, READONLY]
                .into_iter()
                .find(|mark| argument_attrs(rw, op, index).get(mark).is_some())
        };
        match (mark(declaration), mark(definition)) {
            (Some(promised), None) => mark_argument(rw, definition, index, promised),
            (promised, kept) if promised == kept => {}
            _ => {
                let message = "external definition has mismatching consumption annotations";
                return Err(Diagnostic::error(
                    location,
                    format_args!("{message} for argument #{index}"),
                ));
            }
        }
    }
    rw.erase_op(declaration);
    Ok(())
}

/// Marks an argument of a function-like op as [`CONSUMED`] or as [`READONLY`], and not the other.
pub fn mark_argument(rw: &mut Rewriter, function: Op, index: usize, mark: &str) {
    let count = signature(rw, function).map_or(0, |(inputs, _)| inputs.len());
    let mut all: Vec<Dictionary> =
        (0..count).map(|index| argument_attrs(rw, function, index)).collect();
    all[index] = all[index].without(CONSUMED).without(READONLY).with(Name::new(mark), Attr::unit());
    let all: Vec<Attr> = all.into_iter().map(Into::into).collect();
    rw.set_attr(function, "arg_attrs", Attr::array(&all));
}

/// Gives `symbol` a name that neither table has, and updates the references to it.
fn rename(rw: &mut Rewriter, symbol: Op, tables: [Op; 2]) {
    let (Some(old), Some(table)) = (symbol.symbol_name(rw), symbol.parent_op(rw)) else { return };
    let is_free =
        |name: &Name| tables.iter().all(|&table| rw.lookup_symbol(table, *name).is_none());
    let new =
        (0usize..).map(|number| Name::new(&format!("{old}_{number}"))).find(is_free).unwrap_or(old);
    rw.set_attr(symbol, "sym_name", Attr::string(&new));
    let in_scope = |op: Op| op == table || !op.has_trait(rw, Trait::SymbolTable);
    for op in table.walk_pruned(rw, in_scope).collect::<Vec<_>>() {
        for (name, attr) in op.attrs(rw) {
            let renamed = renamed(attr, old, new);
            if renamed != attr {
                rw.set_attr(op, name, renamed);
            }
        }
    }
}

fn renamed(attr: Attr, old: Name, new: Name) -> Attr {
    let inner = |attr| with_stack(|| renamed(attr, old, new));
    if let Some([first, rest @ ..]) = attr.as_symbol_path()
        && *first == old
    {
        Attr::symbol_path(&[&[new], rest].concat())
    } else if let Some(elements) = attr.as_array() {
        Attr::array(&elements.iter().copied().map(inner).collect::<Vec<_>>())
    } else if let Some(dictionary) = attr.as_dictionary() {
        Dictionary::new(dictionary.entries().iter().map(|&(name, value)| (name, inner(value))))
            .into()
    } else {
        attr
    }
}
