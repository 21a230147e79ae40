//! The structured op that spells everything out, and the ops that stand in its body.

use transform_ir::constraints::AnyType;
use transform_ir::prelude::*;

use super::structured::{scalar_type, scalar_types};
use super::syntax::{self, SEGMENTS};
use super::{IteratorType, Structured, StructuredOp};
use crate::reshape::{invert_permutation, is_permutation, permute};

/// Runs its body once for each point of a loop nest, on the element of each operand that its
/// indexing map selects.
#[op(
    name = "linalg.generic",
    custom_syntax,
    terminator = "linalg.yield",
    traits(RecursiveMemoryEffects, RecursivelySpeculatable, SpeculatableIfReached)
)]
pub struct Generic {
    /// The operands that are only read.
    #[operand]
    inputs: Vec<AnyType>,
    /// The operands that are updated.
    #[operand]
    outputs: Vec<AnyShaped>,
    /// For each operand, the map from the loop counters to the element that is accessed.
    #[attr]
    indexing_maps: Vec<AffineMap>,
    /// The kind of each loop, outermost first.
    #[attr]
    iterator_types: Vec<IteratorType>,
    /// A comment.
    #[attr]
    doc: Option<Name>,
    /// A function that does the same.
    #[attr]
    library_call: Option<Name>,
    /// The new contents of each output that is a tensor.
    #[result(like = outputs)]
    result_tensors: Vec<RankedTensor>,
    /// Computes an element of each output from one of each operand.
    #[region(arguments = scalar_types)]
    body: Region,
}

/// Ends the body of a structured op with the new element of each init.
#[op(name = "linalg.yield", custom_syntax, traits(Pure, ReturnLike, Terminator))]
pub struct Yield {
    #[operand]
    values: Vec<AnyType>,
}

/// The counter of loop `dim` of the enclosing structured op.
#[op(
    name = "linalg.index",
    format = "$dim attr-dict `:` type($counter)",
    traits(Pure, ReadsEnclosingOp)
)]
pub struct Index {
    #[attr]
    dim: i64,
    #[result]
    counter: transform_ir::constraints::Index,
}

/// The attributes that the custom syntax lists first, in order.
const LEADING: [&str; 4] = ["doc", "indexing_maps", "iterator_types", "library_call"];

#[attach]
impl StructuredOp for Generic {
    fn num_inputs(&self, ir: &Ir) -> usize {
        self.inputs(ir).len()
    }

    fn access_maps(&self, ir: &Ir) -> Vec<AffineMap> {
        self.indexing_maps(ir)
    }

    fn loop_kinds(&self, ir: &Ir) -> Vec<IteratorType> {
        self.iterator_types(ir)
    }
}

impl Generic {
    /// A generic op whose body is still empty, unlike that of [`create`](Self::create).
    pub fn build(
        rw: &mut Rewriter,
        inputs: &[Value],
        inits: &[Value],
        maps: &[AffineMap],
        iterators: &[IteratorType],
    ) -> Self {
        Self::create_unfilled(rw, inputs, inits, maps, iterators)
    }
}

/// Replaces a structured op with the `linalg.generic` that does the same, unless it is one.
pub fn generalize(rw: &mut Rewriter, op: &Structured) -> Generic {
    if let Some(generic) = op.cast::<Generic>(rw) {
        return generic;
    }
    let (inputs, inits) = (op.inputs(rw).to_vec(), op.inits(rw).to_vec());
    let generic = rw.at(InsertPoint::Before(op.op()), |rw| {
        Generic::build(rw, &inputs, &inits, op.indexing_maps(), op.iterator_types())
    });
    rw.move_blocks(op.region(rw, 0), generic.body(rw));
    rw.replace_op_with(op.op(), *generic);
    generic
}

/// Reorders the loops of `op` in place: loop `i` becomes what loop `order[i]` was.
///
/// # Errors
/// If `order` is not a permutation of the op's loops, or changes that of its
/// [ordered](Structured::ordered_loops) ones. Nothing has changed then.
pub fn interchange(rw: &mut Rewriter, op: Generic, order: &[i64]) -> Result<(), Refusal> {
    let structured = Structured::new(rw, *op, &op);
    let loops = structured.num_loops();
    require!(
        order.len() == loops && is_permutation(order),
        "{order:?} is not a permutation of the op's {loops} loops"
    );
    let ordered = structured.ordered_loops(rw).without_trivial(&structured.static_extents(rw));
    ordered.check_nesting(order.iter().map(|&dim| dim as usize))?;
    let positions = invert_permutation(order);
    let renaming =
        AffineMap::permutation(&positions.iter().map(|&to| to as usize).collect::<Vec<_>>());
    let maps: Vec<AffineMap> =
        structured.indexing_maps().iter().map(|map| map.compose(renaming)).collect();
    op.set_indexing_maps(rw, maps);
    op.set_iterator_types(rw, permute(structured.iterator_types(), order));
    for index in structured.index_ops(rw) {
        index.set_dim(rw, positions[index.dim(rw) as usize]);
    }
    Ok(())
}

impl Syntax for Generic {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let start = p.position();
        let leading = p.parse_attribute()?.as_dictionary();
        let leading =
            leading.ok_or_else(|| p.error_at(start, "expected a dictionary of attributes"))?;
        state.attributes.extend(leading.entries());
        let Some(iterators) = leading.get("iterator_types").and_then(|all| all.as_array()) else {
            return Err(p.error_at(start, "expected \"iterator_types\" array attribute"));
        };
        let iterator = |&attr: &Attr| match attr.as_str() {
            Some("parallel") => Ok(IteratorType::Parallel),
            Some("reduction") => Ok(IteratorType::Reduction),
            _ => IteratorType::from_attr(attr).ok_or_else(|| {
                p.error(format!(
                    "unexpected iterator_type ({})",
                    attr.as_str().unwrap_or("not a string")
                ))
            }),
        };
        let iterators = iterators.iter().map(iterator).collect::<ParseResult<Vec<_>>>()?;
        state.set(Self::ITERATOR_TYPES_ATTR, iterators);
        let num_inputs = syntax::parse_operands(p, state)?;
        syntax::set_segments(state, num_inputs);
        if p.eat_keyword("attrs") {
            p.expect("=")?;
            p.parse_attr_dict(state)?;
        }
        state.regions.push(p.parse_region(&[])?);
        state.result_types.extend(p.parse_optional_arrow_types()?);
        Ok(())
    }

    fn print(&self, p: &mut OpPrinter) {
        let ir = p.ir();
        let as_string = |kind| match kind {
            IteratorType::Parallel => Attr::string("parallel"),
            IteratorType::Reduction => Attr::string("reduction"),
        };
        let iterators: Vec<Attr> = self.iterator_types(ir).into_iter().map(as_string).collect();
        let entry = |name: &str| match name {
            "iterator_types" => Some((Name::new(name), Attr::array(&iterators))),
            _ => Some((Name::new(name), self.attr(ir, name)?)),
        };
        p.write(" ");
        p.print_dictionary_entries(LEADING.into_iter().filter_map(entry));
        syntax::print_operands(p, **self, self.num_inputs(ir));
        if !self.discardable_attrs(ir).is_empty() {
            p.write(" attrs = ");
            p.print_attr_dict(**self, &[&LEADING[..], &[SEGMENTS]].concat());
        }
        p.write(" ");
        p.print_region(self.body(ir), true, true);
        p.print_arrow_types(&self.result_types(ir));
    }
}

impl AsmNames for Generic {
    fn name_arguments(&self, ir: &Ir, region: Region, name: &mut dyn FnMut(Value, &str)) {
        syntax::name_scalars(ir, region, self.num_inputs(ir), "out", name);
    }
}

impl Syntax for Yield {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let operands = p.parse_operands()?;
        p.parse_attr_dict(state)?;
        if !operands.is_empty() {
            p.expect(":")?;
            let types = p.parse_type_list()?;
            state.operands.extend(p.resolve_all(&operands, &types)?);
        }
        Ok(())
    }

    fn print(&self, p: &mut OpPrinter) {
        let values = self.values(p.ir());
        if values.is_empty() {
            return p.print_attr_dict(**self, &[]);
        }
        p.write(" ");
        p.print_values(values);
        p.print_attr_dict(**self, &[]);
        p.write(" : ");
        p.print_value_types(values);
    }
}

impl Verify for Yield {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let structured = |parent: Op| Some((parent, parent.interface::<dyn StructuredOp>(ir)?));
        let Some((parent, facts)) = self.parent_op(ir).and_then(structured) else {
            return Err(self.error(ir, "expected parent op with LinalgOp interface"));
        };
        let (values, inits) = (self.values(ir), &parent.operands(ir)[facts.num_inputs(ir)..]);
        ensure!(
            values.len() == inits.len(),
            self,
            ir,
            "expected number of yield values ({}) to match the number of inits / outs operands of \
             the enclosing LinalgOp ({})",
            values.len(),
            inits.len()
        );
        for (number, (value, init)) in (1..).zip(values.iter().zip(inits)) {
            let (found, expected) = (value.ty(ir), scalar_type(init.ty(ir)));
            ensure!(
                found == expected,
                self,
                ir,
                "type of yield operand {number} ('{found}') doesn't match the element type of the \
                 enclosing linalg.generic op ('{expected}')"
            );
        }
        Ok(())
    }
}

impl Index {
    /// The nearest enclosing structured op, whose loops this op counts.
    pub fn owner(self, ir: &Ir) -> Option<Op> {
        self.ancestors(ir).find(|ancestor| ancestor.interface::<dyn StructuredOp>(ir).is_some())
    }
}

impl Verify for Index {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let Some(parent) = self.parent_op(ir).and_then(|parent| Structured::of(ir, parent)) else {
            return Err(self.error(ir, "expected parent op with LinalgOp interface"));
        };
        let (dim, loops) = (self.dim(ir), parent.num_loops());
        ensure!(dim >= 0, self, ir, "expected dim ({dim}) to be non-negative");
        ensure!(
            dim < loops as i64,
            self,
            ir,
            "expected dim ({dim}) to be lower than the number of loops ({loops}) of the enclosing \
             LinalgOp"
        );
        Ok(())
    }
}

impl Fold for Index {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let owner = self.owner(rw).and_then(|owner| Structured::of(rw, owner));
        let extent = owner.and_then(|it| it.static_extents(rw).get(self.dim(rw) as usize).copied());
        (extent == Some(1)).then(|| Attr::index(0)).into()
    }
}
