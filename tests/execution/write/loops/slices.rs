//! Loops that update parts of a tensor.

use super::Scope;
use crate::write::{Dialect, Writer, emit};

const TENSOR: &str = "tensor<8xi64>";

impl Writer {
    /// A loop that reads and writes slices of the tensor that it carries. Returns the final tensor.
    fn slice_loop(&mut self, dialect: Dialect, init: String, depth: i64) -> String {
        let header = self.header(dialect, &Scope::default(), false);
        let (counter, mut versions, mut results) = self.open(&header, &[init], TENSOR);
        let number = self.widen(&counter, header.ty);
        for _ in 0..self.random.between(1, 2) {
            let offset = self.random.pick(&["0", "2", "4", "6", "1", "%s"]);
            let read_at = if self.random.percent(15) { "2" } else { offset };
            let (mut whole, is_vector) =
                (versions[versions.len() - 1].clone(), self.random.percent(40));
            let [read_at, offset] = [read_at, offset]
                .map(|at| at.parse().map_or(at.to_owned(), |at| self.constant(at, "index")));
            // A vector that starts at 7 hangs over the end.
            let [read_at, offset] = if is_vector && self.random.percent(15) {
                [(); 2].map(|()| self.constant(7, "index"))
            } else {
                [read_at, offset]
            };
            let old = if is_vector {
                let part = self.define(format!(
                    "vector.transfer_read {whole}[{read_at}], %prime : {TENSOR}, vector<2xi64>"
                ));
                self.define(format!("vector.extract {part}[1] : i64 from vector<2xi64>"))
            } else {
                let part = self.define(format!(
                    "tensor.extract_slice {whole}[{read_at}] [2] [1] : {TENSOR} to tensor<2xi64>"
                ));
                let position = self.constant(1, "index");
                self.define(format!("tensor.extract {part}[{position}] : tensor<2xi64>"))
            };
            let (new, kind) =
                (self.mix(&old, &number), if is_vector { "vector" } else { "tensor" });
            let part = self.define(format!("{kind}.from_elements {old}, {new} : {kind}<2xi64>"));
            if depth > 1 && self.random.percent(50) {
                whole = self.slice_loop(dialect, whole, depth - 1);
            }
            versions.push(self.define(if is_vector { format!("vector.transfer_write {part}, {whole}[{offset}] : vector<2xi64>, {TENSOR}") } else { format!("tensor.insert_slice {part} into {whole}[{offset}] [2] [1] : tensor<2xi64> into {TENSOR}") }));
        }
        self.close(&header, &versions[versions.len() - 1..], TENSOR);
        results.remove(0)
    }

    pub fn slice_kernel(&mut self, dialect: Dialect) -> Vec<String> {
        let init = self.define(format!("tensor.splat %prime : {TENSOR}"));
        let tensor = self.slice_loop(dialect, init, 2);
        let element = |position| {
            let position = self.constant(position, "index");
            self.define(format!("tensor.extract {tensor}[{position}] : {TENSOR}"))
        };
        (0..8).map(element).collect()
    }

    /// An `scf.forall` whose tiles may or may not cover the output that a `linalg.fill` initializes.
    /// Returns a digest of that output.
    pub fn shared_output_kernel(&mut self) -> Vec<String> {
        let (tile, slack) =
            (self.random.pick(&["1", "3", "s1"]), self.random.pick(&[0, 0, 0, 1, 2]));
        let first = self.random.pick(&[0, 0, 0, 1]);
        let spacing = self.random.pick(&[tile, tile, tile, "4"]);
        let end = self.random.pick(&["s0", "s0", "s0", "s0 - 1", "6"]);
        let extent = self.random.pick(&["8", "s0 + 8"]);
        let part = "[%offset] [%size] [1] : tensor<?xi64>";
        emit!(
            self,
            "%extent = affine.apply affine_map<()[s0] -> ({extent})>()[%b]
%empty = tensor.empty(%extent) : tensor<?xi64>
%blank = linalg.generic {{indexing_maps = [affine_map<(d0) -> (d0)>], iterator_types = [\"parallel\"]}} outs(%empty : tensor<?xi64>) {{
^bb0(%unused: i64):
%square = arith.muli %prime, %prime : i64
linalg.yield %square : i64
}} -> tensor<?xi64>
%filled = linalg.fill ins(%prime : i64) outs(%blank : tensor<?xi64>) -> tensor<?xi64>
%tiles = affine.apply affine_map<()[s0, s1] -> ((s0 - {slack}) ceildiv {spacing})>()[%extent, %s]
%whole = scf.forall (%i) = ({first}) to (%tiles) step (1) shared_outs(%out = %filled) -> tensor<?xi64> {{
%offset = affine.apply affine_map<(d0)[s0, s1] -> (d0 * {spacing})>(%i)[%extent, %s]
%left = affine.min affine_map<(d0)[s0, s1] -> ({tile}, {end} - d0)>(%offset)[%extent, %s]
%size = affine.max affine_map<(d0) -> (d0, 0)>(%left)
%old = tensor.extract_slice %out{part} to tensor<?xi64>
%new = linalg.add ins(%old, %old : tensor<?xi64>, tensor<?xi64>) outs(%old : tensor<?xi64>) -> tensor<?xi64>
scf.forall.in_parallel {{
tensor.parallel_insert_slice %new into %out{part} into tensor<?xi64>
}}
}}
%digest = scf.for %at = %zero to %extent step %one iter_args(%so_far = %prime) -> i64 {{
%element = tensor.extract %whole[%at] : tensor<?xi64>"
        );
        let next = self.mix("%so_far", "%element");
        emit!(self, "scf.yield {next} : i64\n}}");
        vec!["%digest".into()]
    }
}
