//! A set in pieces of four bytes, which is how data reaches an app.
//!
//! The first piece is `T`, the version, and the number of bytes that follow, little-endian. Those
//! are the [`TaskSet`] in postcard, with zeros to fill the last piece.

use heapless::{Vec, VecView};
use serde::de::DeserializeOwned;

use crate::{Problem, TaskSet};

const MARK: u8 = b'T';
const VERSION: u8 = 1;
/// More than the largest set takes.
const MAX_BYTES: usize = 1280;

/// What one `data` input carries.
pub type Piece = [u8; 4];

/// The pieces of a set, whether or not it can run.
pub fn pieces(set: &TaskSet) -> impl Iterator<Item = Piece> + use<> {
    let mut body = [[0; 4]; MAX_BYTES / 4];
    let length = postcard::to_slice(set, body.as_flattened_mut()).expect("every set fits").len();
    let [low, high] = (length as u16).to_le_bytes();
    [[MARK, VERSION, low, high]].into_iter().chain(body.into_iter().take(length.div_ceil(4)))
}

/// The reverse of [`pieces`]. Whatever follows the set is ignored.
pub fn assemble(pieces: impl IntoIterator<Item = Piece>) -> Result<TaskSet, Problem> {
    let mut assembler = Assembler::EMPTY;
    for piece in pieces {
        if assembler.add(piece)? {
            let mut set = TaskSet::EMPTY;
            return assembler.finish(&mut set).map(|()| set);
        }
    }
    Err(Problem::Missing)
}

/// Puts a set together as its pieces arrive.
pub struct Assembler {
    length: Option<usize>,
    body: Vec<u8, MAX_BYTES>,
}

impl Assembler {
    /// It has no piece yet.
    pub const EMPTY: Self = Self { length: None, body: Vec::new() };

    /// Returns whether this piece was the last.
    pub fn add(&mut self, piece: Piece) -> Result<bool, Problem> {
        match (self.length, piece) {
            (Some(_), _) => self.body.extend_from_slice(&piece).map_err(|_| Problem::Damaged)?,
            (None, [MARK, VERSION, low, high]) => {
                self.length = Some(u16::from_le_bytes([low, high]).into());
            }
            (None, [MARK, version, ..]) if version > VERSION => {
                return Err(Problem::NewerFormat(version));
            }
            (None, _) => return Err(Problem::Damaged),
        }
        Ok(Some(self.body.len()) >= self.length)
    }

    /// Fills an empty set, which has yet to be checked.
    ///
    /// It goes item by item, because a few copies of a whole set would overflow a board's stack.
    pub fn finish(&self, TaskSet { tasks, locks, queues }: &mut TaskSet) -> Result<(), Problem> {
        let bytes = self.length.and_then(|length| self.body.get(..length));
        let unread = &mut bytes.ok_or(Problem::Missing)?;
        read_list(unread, tasks)?;
        read_list(unread, locks)?;
        read_list(unread, queues)?;
        unread.is_empty().ok_or(Problem::Damaged)
    }
}

fn read_list<T: DeserializeOwned>(
    unread: &mut &[u8],
    list: &mut VecView<T>,
) -> Result<(), Problem> {
    let count: usize = read(unread)?;
    (0..count).try_for_each(|_| list.push(read(unread)?).map_err(|_| Problem::Damaged))
}

fn read<T: DeserializeOwned>(unread: &mut &[u8]) -> Result<T, Problem> {
    let item;
    (item, *unread) = postcard::take_from_bytes(unread).map_err(|_| Problem::Damaged)?;
    Ok(item)
}
