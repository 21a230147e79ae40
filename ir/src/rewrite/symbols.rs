//! Hiding symbols, and erasing those that nothing refers to.

use rustc_hash::FxHashSet;

use crate::{Attr, AttrKind, Ir, Name, Op, Rewriter, Trait};

const VISIBILITY: &str = "sym_visibility";

fn is_symbol(ir: &Ir, op: Op) -> bool {
    op.has_trait(ir, Trait::Symbol) && op.symbol_name(ir).is_some()
}

fn visibility(ir: &Ir, op: Op) -> &'static str {
    op.attr(ir, VISIBILITY).and_then(|attr| attr.as_str()).unwrap_or("public")
}

fn members(ir: &Ir, table: Op) -> impl Iterator<Item = Op> {
    table.regions(ir).flat_map(|region| region.ops(ir))
}

/// Makes private each symbol directly in `table` that `keep` does not ask to leave as it is.
pub fn privatize_symbols(rw: &mut Rewriter, table: impl Into<Op>, keep: impl Fn(Name) -> bool) {
    let is_wanted =
        |&op: &Op| is_symbol(rw, op) && !op.is_frozen(rw) && !op.symbol_name(rw).is_some_and(&keep);
    for op in members(rw, table.into()).filter(is_wanted).collect::<Vec<_>>() {
        rw.set_attr(op, VISIBILITY, Attr::string("private"));
    }
}

/// Erases the symbols inside `table` that cannot be seen from outside and that no live op refers to.
/// Returns whether there were any.
pub fn symbol_dce(rw: &mut Rewriter, table: impl Into<Op>) -> bool {
    let table = table.into();
    let live = live_ops(rw, table);
    let in_table =
        |op: Op| op.parent_op(rw).is_some_and(|parent| parent.has_trait(rw, Trait::SymbolTable));
    let is_dead =
        |&op: &Op| op != table && is_symbol(rw, op) && in_table(op) && !live.contains(&op);
    let dead: Vec<Op> = table.walk_post(rw).filter(is_dead).collect();
    dead.iter().for_each(|&op| rw.erase_op(op));
    !dead.is_empty()
}

/// The members of symbol tables inside `root` that have to stay.
fn live_ops(ir: &Ir, root: Op) -> FxHashSet<Op> {
    let is_table = |op: Op| op.has_trait(ir, Trait::SymbolTable);
    let mut live = FxHashSet::default();
    let mut pending = vec![root];
    while let Some(member) = pending.pop() {
        if !live.insert(member) {
            continue;
        }
        for op in member.walk_pruned(ir, |op| !is_table(op)) {
            pending.extend(op.referenced_symbols(ir));
            if is_table(op) {
                let is_hidden = is_hidden_table(ir, op, root);
                pending.extend(
                    members(ir, op).filter(|&member| !is_discardable(ir, member, is_hidden)),
                );
            }
        }
    }
    live
}

/// Whether no name leads into `table` from outside `root`.
fn is_hidden_table(ir: &Ir, table: Op, root: Op) -> bool {
    let path = std::iter::once(table).chain(table.ancestors(ir));
    let mut inner = path.take_while(|&op| op != root).chain(root.parent_op(ir).map(|_| root));
    root.parent_op(ir).is_none()
        || inner.any(|op| !is_symbol(ir, op) || visibility(ir, op) == "private")
}

fn is_discardable(ir: &Ir, op: Op, in_hidden_table: bool) -> bool {
    let is_visible = match visibility(ir, op) {
        "private" => false,
        "nested" => !in_hidden_table,
        _ => true,
    };
    is_symbol(ir, op)
        && !is_visible
        && op.is_unused(ir)
        && !op.walk(ir).any(|nested| nested.is_frozen(ir))
}

impl Op {
    /// The symbols that its attributes name, with the tables on the way to each.
    pub fn referenced_symbols(self, ir: &Ir) -> Vec<Op> {
        let mut found = Vec::new();
        for path in referenced_symbols(ir, self) {
            resolve_each_step(ir, self, &path, &mut found);
        }
        found
    }
}

fn resolve_each_step(ir: &Ir, user: Op, path: &[Name], found: &mut Vec<Op>) {
    // The attributes of a table may name its own members as well as its siblings.
    let own = Some(user).filter(|op| op.has_trait(ir, Trait::SymbolTable));
    for mut table in
        own.into_iter().chain(user.parent_op(ir).and_then(|parent| ir.nearest_symbol_table(parent)))
    {
        for &name in path {
            let Some(symbol) = ir.lookup_symbol(table, name) else { break };
            found.push(symbol);
            table = symbol;
        }
    }
}

/// The paths, such as `@a::@b`, in the attributes of `op`. In an attribute of an unknown dialect, whatever
/// looks like a symbol's name counts.
pub fn referenced_symbols(ir: &Ir, op: Op) -> Vec<Vec<Name>> {
    let mut paths = Vec::new();
    let may_name = |attr: &Attr| {
        use AttrKind::{Array, Dialect, Dictionary, Opaque, SymbolRef};
        matches!(
            attr.kind(),
            SymbolRef(_) | Array(_) | Dictionary(_) | Dialect { .. } | Opaque { .. }
        )
    };
    let mut pending: Vec<Attr> = op.attrs(ir).map(|(_, attr)| attr).filter(may_name).collect();
    // Aliases let a short text describe a huge tree, so shared parts are visited once.
    let mut seen = FxHashSet::default();
    while let Some(attr) = pending.pop() {
        if !may_name(&attr) || !seen.insert(attr) {
            continue;
        }
        paths.extend(attr.as_symbol_path().map(<[Name]>::to_vec));
        pending.extend(
            attr.as_array()
                .or(attr.as_dialect().map(|(_, parameters)| parameters))
                .unwrap_or_default(),
        );
        pending.extend(
            attr.as_dictionary().iter().flat_map(|it| it.entries()).map(|&(_, value)| value),
        );
        if let AttrKind::Opaque { text, .. } = attr.kind() {
            paths.extend(names_after_at_signs(text).map(|name| vec![name]));
        }
    }
    paths
}

/// What may be references in the text of an attribute whose dialect is unknown.
fn names_after_at_signs(text: &str) -> impl Iterator<Item = Name> {
    text.split('@').skip(1).filter_map(|rest| {
        let name = match rest.strip_prefix('"') {
            Some(quoted) => quoted.split('"').next(),
            None => rest
                .split(|next: char| !next.is_ascii_alphanumeric() && !"_$.".contains(next))
                .next(),
        };
        name.map(Name::new)
    })
}
