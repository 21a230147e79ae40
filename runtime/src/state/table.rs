//! The handles of a run: what each holds, which hold a given op, and how to undo changes to them.
//!
//! Handles form a stack, so leaving a region is a truncation. Erased ops stay in place and are
//! skipped when a handle is read: erasing costs nothing, and undoing an erasure costs nothing.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use transform_ir::{Block, Ir, Op, Value};

use super::invalidation::Notice;
use crate::{HandleKind, Item, Payload};

/// A list of payload that follows rewrites. See [`track`](crate::TransformState::track).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tracked(pub(crate) usize);

pub(crate) struct Handle {
    pub kind: HandleKind,
    /// `None` marks an item that was dropped; positions never shift.
    items: SmallVec<[Option<Item>; 1]>,
    /// `None` for a list that an op tracks for itself.
    pub value: Option<Value>,
    /// What `value` stood for before its region was entered again.
    shadowed: Option<Tracked>,
    /// Why the handle may no longer be used.
    pub notice: Option<Box<Notice>>,
}

/// A block that is running.
pub(crate) struct Scope {
    pub block: Block,
    /// The step of the block that is running.
    pub step: Option<Op>,
    first_handle: usize,
    /// The first handle that the block can name: those below belong to callers.
    first_visible: usize,
}

/// Where one handle holds an item.
struct Holder {
    handle: Tracked,
    positions: SmallVec<[u32; 2]>,
}

enum Change {
    Item { position: usize, old: Option<Item> },
    Items(SmallVec<[Option<Item>; 1]>),
    Appended { old_length: usize },
    Invalidated,
}

/// The heights of the stacks at one moment.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    handles: usize,
    scopes: usize,
}

#[derive(Default)]
pub(crate) struct HandleTable {
    handles: Vec<Handle>,
    by_value: FxHashMap<Value, Tracked>,
    scopes: Vec<Scope>,
    /// The valid handles among the first `indexed`, by what they hold. Matchers only read, so
    /// theirs come and go without ever being entered here.
    holders: FxHashMap<Item, SmallVec<[Holder; 1]>>,
    indexed: usize,
    journal: Vec<(Tracked, Change)>,
    /// For each open checkpoint, the lengths of `journal` and `handles`.
    checkpoints: Vec<(usize, usize)>,
}

impl HandleTable {
    pub fn push(&mut self, value: Option<Value>, payload: &Payload) -> Tracked {
        let id = Tracked(self.handles.len());
        self.handles.push(Handle {
            kind: payload.kind(),
            items: payload.items().map(Some).collect(),
            value,
            shadowed: value.and_then(|value| self.by_value.insert(value, id)),
            notice: None,
        });
        id
    }

    pub fn find(&self, value: Value) -> Option<Tracked> {
        self.by_value.get(&value).copied()
    }

    pub fn get(&self, id: Tracked) -> &Handle {
        &self.handles[id.0]
    }

    pub fn ids(&self) -> impl Iterator<Item = Tracked> + use<> {
        (0..self.handles.len()).map(Tracked)
    }

    pub fn items(&self, ir: &Ir, id: Tracked) -> impl Iterator<Item = Item> {
        self.get(id).items.iter().flatten().copied().filter(|item| !item.is_erased(ir))
    }

    /// What has become of the item that was put at `position`.
    pub fn item_at(&self, ir: &Ir, id: Tracked, position: usize) -> Option<Item> {
        self.get(id).items.get(position).copied().flatten().filter(|item| !item.is_erased(ir))
    }

    pub fn payload(&self, ir: &Ir, id: Tracked) -> Payload {
        Payload::collect(self.get(id).kind, self.items(ir, id))
    }

    pub fn mark(&self) -> Mark {
        Mark { handles: self.handles.len(), scopes: self.scopes.len() }
    }

    /// Forgets the scopes and handles made since `mark`, and with them their notices.
    pub fn release(&mut self, mark: Mark) {
        self.scopes.truncate(mark.scopes);
        while self.handles.len() > mark.handles {
            self.unindex(Tracked(self.handles.len() - 1));
            if let Some(Handle { value: Some(value), shadowed, .. }) = self.handles.pop() {
                match shadowed {
                    Some(outer) => self.by_value.insert(value, outer),
                    None => self.by_value.remove(&value),
                };
            }
        }
        self.indexed = self.indexed.min(mark.handles);
    }

    pub fn enter(&mut self, block: Block, isolated: bool) {
        let first_handle = self.handles.len();
        let first_visible = if isolated { first_handle } else { self.first_visible() };
        self.scopes.push(Scope { block, step: None, first_handle, first_visible });
    }

    pub fn set_step(&mut self, step: Op) {
        if let Some(scope) = self.scopes.last_mut() {
            scope.step = Some(step);
        }
    }

    fn first_visible(&self) -> usize {
        self.scopes.last().map_or(0, |scope| scope.first_visible)
    }

    /// Whether the running block could name the handle.
    pub fn is_visible(&self, id: Tracked) -> bool {
        id.0 >= self.first_visible() && self.get(id).value.is_some()
    }

    /// Whether a step that has not finished, or not started, uses the handle.
    pub fn is_needed_later(&self, ir: &Ir, id: Tracked) -> bool {
        let Some(value) = self.get(id).value else { return true };
        let scope = self.scopes.iter().rfind(|scope| scope.first_handle <= id.0);
        let Some(&Scope { block, step: Some(step), .. }) = scope else { return true };
        value.users(ir).any(|user| {
            user != step && user.ancestor_in(ir, block).is_none_or(|user| !user.is_before(ir, step))
        })
    }

    /// The valid handles that hold `item`, perhaps with repeats.
    pub fn holders(&mut self, item: Item) -> SmallVec<[Tracked; 2]> {
        self.index_all();
        let Some(holders) = self.holders.get(&item) else { return SmallVec::new() };
        holders.iter().map(|holder| holder.handle).collect()
    }

    /// Every op and value that a valid handle holds, if they are few.
    pub fn few_held_items(&mut self) -> Option<Vec<Item>> {
        const FEW: usize = 28;
        self.index_all();
        if self.holders.len() > FEW {
            return None;
        }
        // Iterating a map costs its capacity.
        if self.holders.capacity() > 8 * FEW {
            self.holders.shrink_to_fit();
        }
        Some(self.holders.keys().copied().collect())
    }

    /// Puts `new` wherever a valid handle holds `old`.
    pub fn replace(&mut self, old: Item, new: Option<Item>) {
        self.index_all();
        let Some(holders) = self.holders.remove(&old) else { return };
        for holder in &holders {
            for &position in &holder.positions {
                let position = position as usize;
                self.handles[holder.handle.0].items[position] = new;
                self.record(holder.handle, Change::Item { position, old: Some(old) });
            }
        }
        if let Some(new) = new {
            self.holders.entry(new).or_default().extend(holders);
        }
    }

    /// The number of items, dropped ones included.
    pub fn length(&self, id: Tracked) -> usize {
        self.get(id).items.len()
    }

    pub fn append(&mut self, id: Tracked, payload: &Payload) {
        let old_length = self.get(id).items.len();
        self.handles[id.0].items.extend(payload.items().map(Some));
        self.record(id, Change::Appended { old_length });
        self.index(id, old_length);
    }

    /// Removes the last item, for good: a rollback does not bring it back.
    pub fn pop(&mut self, ir: &Ir, id: Tracked) -> Option<Item> {
        while let Some(last) = self.handles[id.0].items.pop() {
            let Some(item) = last else { continue };
            if self.is_indexed(id) {
                self.forget_position(item, id, self.get(id).items.len());
            }
            if !item.is_erased(ir) {
                return Some(item);
            }
        }
        None
    }

    pub fn overwrite(&mut self, id: Tracked, payload: &Payload) {
        self.unindex(id);
        let items = payload.items().map(Some).collect();
        let old = std::mem::replace(&mut self.handles[id.0].items, items);
        self.record(id, Change::Items(old));
        self.index(id, 0);
    }

    /// Marks a handle as unusable, unless it is already.
    pub fn invalidate(&mut self, id: Tracked, notice: Notice) {
        if self.get(id).notice.is_none() {
            self.unindex(id);
            self.handles[id.0].notice = Some(Box::new(notice));
            self.record(id, Change::Invalidated);
        }
    }

    pub fn open_checkpoint(&mut self) {
        self.checkpoints.push((self.journal.len(), self.handles.len()));
    }

    pub fn commit(&mut self) {
        self.checkpoints.pop();
        if self.checkpoints.is_empty() {
            self.journal.clear();
        }
    }

    pub fn roll_back(&mut self) {
        let Some((journal_length, handle_count)) = self.checkpoints.pop() else { return };
        let mut changes = self.journal.split_off(journal_length);
        // Younger handles are gone, and their places may have been taken.
        changes.retain(|(id, _)| id.0 < handle_count.min(self.handles.len()));
        for (id, change) in changes.into_iter().rev() {
            self.undo(id, change);
        }
    }

    fn undo(&mut self, id: Tracked, change: Change) {
        if let Change::Item { position, old } = change {
            let Some(slot) = self.handles[id.0].items.get_mut(position) else { return };
            let new = std::mem::replace(slot, old);
            new.inspect(|&new| self.forget_position(new, id, position));
            old.inspect(|&old| self.note_position(old, id, position));
            return;
        }
        self.unindex(id);
        let handle = &mut self.handles[id.0];
        match change {
            Change::Items(items) => handle.items = items,
            Change::Appended { old_length } => handle.items.truncate(old_length),
            Change::Invalidated | Change::Item { .. } => handle.notice = None,
        }
        self.index(id, 0);
    }

    fn record(&mut self, id: Tracked, change: Change) {
        if self.checkpoints.last().is_some_and(|&(_, handle_count)| id.0 < handle_count) {
            self.journal.push((id, change));
        }
    }

    fn is_indexed(&self, id: Tracked) -> bool {
        id.0 < self.indexed
            && self.get(id).notice.is_none()
            && self.get(id).kind != HandleKind::Param
    }

    fn index_all(&mut self) {
        while self.indexed < self.handles.len() {
            self.indexed += 1;
            self.index(Tracked(self.indexed - 1), 0);
        }
    }

    fn index(&mut self, id: Tracked, from: usize) {
        if self.is_indexed(id) {
            for position in from..self.get(id).items.len() {
                if let Some(item) = self.get(id).items[position] {
                    self.note_position(item, id, position);
                }
            }
        }
    }

    fn unindex(&mut self, id: Tracked) {
        if !self.is_indexed(id) {
            return;
        }
        for item in self.handles[id.0].items.iter().flatten() {
            if let Some(holders) = self.holders.get_mut(item) {
                holders.retain(|holder| holder.handle != id);
                if holders.is_empty() {
                    self.holders.remove(item);
                }
            }
        }
    }

    fn note_position(&mut self, item: Item, handle: Tracked, position: usize) {
        let holders = self.holders.entry(item).or_default();
        match holders.last_mut() {
            Some(last) if last.handle == handle => last.positions.push(position as u32),
            _ => holders.push(Holder { handle, positions: smallvec![position as u32] }),
        }
    }

    fn forget_position(&mut self, item: Item, handle: Tracked, position: usize) {
        let Some(holders) = self.holders.get_mut(&item) else { return };
        // Changes are undone newest first, so the position is at or near the end.
        let found = holders.iter().enumerate().rev().find_map(|(index, holder)| {
            let positions = (holder.handle == handle).then_some(&holder.positions)?;
            Some((index, positions.iter().rposition(|&held| held as usize == position)?))
        });
        if let Some((index, at)) = found {
            holders[index].positions.remove(at);
            if holders[index].positions.is_empty() {
                holders.remove(index);
            }
        }
        if holders.is_empty() {
            self.holders.remove(&item);
        }
    }
}
