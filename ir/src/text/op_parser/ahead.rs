//! Lets other threads read the later functions of a large file.
//!
//! The text is cut into parts where a function seems to start, and each is read into an IR of its own. A
//! part is used only if the main parser arrives at that very byte, in the same block, and if neither
//! side has a name that the other might see. Anything else, any error included, is read again in
//! order, so the result never depends on the threads.

use std::mem::take;
use std::ops::Range;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;

use super::{CurrentOp, Located, OpParser};
use crate::storage::Shifted;
use crate::text::{ParseResult, Parser, PendingLocation, Pos};
use crate::{Block, Ir, Rewriter, Trait, parallel};

/// The IR of this much text is still in the cache when it is adopted.
const PART_BYTES: usize = 32 << 10;
/// Below this, starting a thread costs more than it saves.
const MIN_PARTS: usize = 4;
const PARTS_AHEAD: usize = 2;

/// A file may begin with a few ops unlike the rest, such as a script. Each guess scans the text.
pub(super) const GUESSES: u8 = 8;

/// The ops that one thread has read.
struct Part {
    ir: Ir,
    block: Block,
    locations: Vec<(Located, PendingLocation)>,
    end: Pos,
    expansion: usize,
}

impl<'s> OpParser<'s> {
    /// Reads the next op of `block`. After the first function of a large file, it reads many.
    #[inline]
    pub(super) fn parse_operations(&mut self, block: Block) -> ParseResult {
        let start = self.position();
        self.parse_operation(block)?;
        if self.guesses_left == 0 || self.block_scopes.len() > 2 || !self.ends_in_function(block) {
            return Ok(());
        }
        self.guesses_left -= 1;
        let starts = self.guess_starts(start);
        if starts.is_empty() {
            return Ok(());
        }
        self.guesses_left = 0;
        self.read_in_parallel(block, &starts)
    }

    fn ends_in_function(&self, block: Block) -> bool {
        block.last_op(self.ir()).is_some_and(|op| {
            op.has_trait(self.ir(), Trait::IsolatedFromAbove) && op.results(self.ir()).is_empty()
        })
    }

    /// The threads take the parts in turn, so that little waits to be adopted at any time.
    fn read_in_parallel(&mut self, block: Block, starts: &[Pos]) -> ParseResult {
        let ends = starts.iter().copied().skip(1).chain([Pos(self.text.len())]);
        let parts: Vec<Range<Pos>> = starts.iter().zip(ends).map(|(&from, to)| from..to).collect();
        let threads = parallel::thread_count().min(parts.len() + 1);
        thread::scope(|scope| {
            let spawn = |first: usize| {
                let (sender, receiver) = sync_channel(PARTS_AHEAD);
                let own_parts = parts[first..].iter().step_by(threads).cloned();
                let (parser, current, depth) =
                    (self.parser.fork(), self.current, self.block_scopes.len());
                let work = move || read_parts(parser, current, depth, own_parts, sender);
                // A thread that panics or cannot start sends nothing, like one that meets an error.
                let work = move || drop(crate::panics::catch(work));
                drop(thread::Builder::new().spawn_scoped(scope, work));
                receiver
            };
            let receivers: Vec<Receiver<Part>> = (0..threads - 1).map(spawn).collect();
            for (index, range) in parts.iter().enumerate() {
                let Some(receiver) = receivers.get(index % threads) else { continue };
                self.read_until(block, range.start)?;
                if self.position() != range.start || !self.shares_no_names() {
                    break;
                }
                let Ok(part) = receiver.recv() else { break };
                if self.expand(range.start, part.expansion).is_err() {
                    break;
                }
                self.adopt(part, block);
            }
            Ok(())
        })
    }

    /// Lines, a part apart, that begin like that of the function at `function`.
    fn guess_starts(&self, function: Pos) -> Vec<Pos> {
        let (bytes, here) = (self.text.as_bytes(), self.position().offset());
        if bytes.len() - here < MIN_PARTS * PART_BYTES || parallel::thread_count() == 1 {
            return Vec::new();
        }
        let before = &bytes[..function.offset()];
        let indent = before.iter().rev().take_while(|byte| b" \t".contains(byte)).count();
        let name_end = self.scan(function.offset(), |byte| byte.is_ascii_graphic() && byte != b'(');
        let line = [b"\n", &bytes[function.offset() - indent..name_end]].concat();
        let finder = memchr::memmem::Finder::new(&line);
        // This thread reads less, since adopting a part takes a quarter as long as reading it.
        let helpers = parallel::thread_count() - 1;
        let own_bytes = PART_BYTES.saturating_sub(helpers * PART_BYTES / 4);
        let sizes = std::iter::once(own_bytes).chain(std::iter::repeat_n(PART_BYTES, helpers));
        let next_start = |start: &mut usize, size: usize| {
            *start += size + finder.find(bytes.get(*start + size..)?)? + 1 + indent;
            Some(Pos(*start))
        };
        sizes.cycle().scan(here, next_start).collect()
    }

    /// Reads ops up to `end`, or up to anything but an op without results.
    fn read_until(&mut self, block: Block, end: Pos) -> ParseResult {
        while self.position() < end && (self.peek_byte() == b'"' || self.peek_keyword().is_some()) {
            self.parse_operation(block)?;
        }
        Ok(())
    }

    fn shares_no_names(&self) -> bool {
        self.values.is_empty()
            && self.block_scopes.last().is_some_and(|labels| labels.is_empty())
            && !self.has_distinct_attributes()
    }

    fn adopt(&mut self, part: Part, block: Block) {
        let ir = &mut self.rewriter.ir;
        let shift = ir.absorb(part.ir);
        while let Some(op) = part.block.shifted(shift).first_op(ir) {
            ir.unlink_op(op);
            ir.link_op(op, block, None);
        }
        self.locations.extend(part.locations.into_iter().map(|(located, pending)| match located {
            Located::Op(op) => (Located::Op(op.shifted(shift)), pending),
            Located::Argument(value) => (Located::Argument(value.shifted(shift)), pending),
        }));
        self.reset(part.end);
    }
}

/// Stops at the first part that cannot stand alone, or when no one listens any more.
fn read_parts(
    parser: Parser,
    current: CurrentOp,
    depth: usize,
    parts: impl Iterator<Item = Range<Pos>>,
    sender: SyncSender<Part>,
) -> Option<()> {
    let mut rewriter = Rewriter::new();
    let mut parser = OpParser { current, ..OpParser::new(parser, &mut rewriter) };
    parser.block_scopes.resize_with(depth, Default::default);
    for range in parts {
        parser.rewriter.ir.reserve_for_text(range.end.offset() - range.start.offset());
        let region = parser.rewriter.create_region();
        let block = parser.rewriter.append_block(region, &[]);
        parser.reset(range.start);
        parser.read_until(block, range.end).ok().filter(|()| parser.shares_no_names())?;
        let (ir, locations) = (take(parser.rewriter).ir, take(&mut parser.locations));
        let (end, expansion) = (parser.position(), parser.take_expansion());
        sender.send(Part { ir, block, locations, end, expansion }).ok()?;
    }
    Some(())
}
