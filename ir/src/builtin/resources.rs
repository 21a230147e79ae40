//! What a file has beside its ops: the data in its `{-# .. #-}` section, and some of its aliases.

use indexmap::IndexMap;

use super::{Attr, Name};

/// The resources of one owner: each key with its value as it was written.
pub(crate) type ResourceGroup = IndexMap<Name, String>;

/// The resources of a file, such as the blobs that `dense_resource` attributes refer to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Resources {
    pub(crate) dialects: IndexMap<Name, ResourceGroup>,
    pub(crate) external: IndexMap<Name, ResourceGroup>,
    /// The first name, with its `#`, of each attribute of an unknown dialect that has an alias.
    pub(crate) aliases: IndexMap<Attr, Name>,
}

impl Resources {
    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.dialects.is_empty() && self.external.is_empty()
    }

    /// About how long they are when printed.
    pub(crate) fn text_length(&self) -> usize {
        let entries = self.dialects.values().chain(self.external.values()).flatten();
        entries.map(|(key, value)| key.as_str().len() + value.len() + 128).sum()
    }

    /// The bytes that `dense_resource<key>` stands for, if the file has them.
    pub fn blob(&self, key: Name) -> Option<Vec<u8>> {
        let text = self.dialects.get(&Name::new("builtin"))?.get(&key)?;
        // The first four bytes give the alignment.
        let digits = text.trim_matches('"').strip_prefix("0x")?.get(8..)?;
        const_hex::decode(digits).ok()
    }

    /// Adds the resources of another file. Where both have a key, `other` wins.
    pub fn extend(&mut self, other: Resources) {
        for (value, name) in other.aliases {
            self.aliases.entry(value).or_insert(name);
        }
        for (ours, theirs) in
            [(&mut self.dialects, other.dialects), (&mut self.external, other.external)]
        {
            for (owner, group) in theirs {
                ours.entry(owner).or_default().extend(group);
            }
        }
    }
}
