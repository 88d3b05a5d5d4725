//! A small stack that costs nothing until it is used.

use core::mem::MaybeUninit;

/// Room for fewer than `ROOM` values, which is not cleared first.
pub type Room<T, const ROOM: usize> = MaybeUninit<[T; ROOM]>;

/// A stack of fewer than `ROOM` values. Its room is apart from it, so that only that goes to a GPU's
/// local memory.
pub struct Stack<'a, T, const ROOM: usize> {
    room: &'a mut Room<T, ROOM>,
    depth: usize,
}

impl<'a, T: Copy, const ROOM: usize> Stack<'a, T, ROOM> {
    /// An empty one.
    #[inline(always)]
    pub fn new(room: &'a mut Room<T, ROOM>) -> Self {
        Self { room, depth: 0 }
    }

    /// Adds `value` if `condition` holds, without a branch. It is lost if the stack is full.
    #[inline(always)]
    pub fn push_if(&mut self, condition: bool, value: T) {
        debug_assert!(self.depth + usize::from(condition) < ROOM);
        // SAFETY: the depth is less than the room.
        unsafe {
            self.room
                .as_mut_ptr()
                .cast::<T>()
                .add(self.depth)
                .write(value)
        };
        self.depth = (self.depth + usize::from(condition)).min(ROOM - 1);
    }

    /// Takes the last value.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<T> {
        self.depth = self.depth.checked_sub(1)?;
        // SAFETY: all below the depth has been written.
        Some(unsafe { self.room.as_ptr().cast::<T>().add(self.depth).read() })
    }
}
