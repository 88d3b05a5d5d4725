//! Updates of an outbox's memory: atomic on the GPU, and plain on the CPU, where one thread has it.
//!
//! # Safety
//! Every address must be that of an aligned, initialised value in the outbox.

macro_rules! update {
    ($name:ident($($argument:ident),+): $type:ty, $register:ident, $text:literal, |$old:ident| $new:expr) => {
        /// Returns the value from before.
        #[inline(always)]
        pub(super) unsafe fn $name(address: *mut $type, $($argument: $type),+) -> $type {
            let $old: $type;
            #[cfg(target_os = "cuda")]
            // SAFETY: the caller vouches for the address.
            unsafe {
                core::arch::asm!($text, out($register) $old, in(reg64) address as u64,
                    $(in($register) $argument),+, options(nostack));
            }
            #[cfg(not(target_os = "cuda"))]
            // SAFETY: the caller vouches for the address.
            unsafe {
                $old = *address;
                *address = $new;
            }
            $old
        }
    };
}

update!(add(amount): u32, reg32, "atom.global.add.u32 {}, [{}], {};", |old| old.wrapping_add(amount));
update!(add_wide(amount): u64, reg64, "atom.global.add.u64 {}, [{}], {};", |old| old.wrapping_add(amount));
update!(raise(value): u64, reg64, "atom.global.max.u64 {}, [{}], {};", |old| old.max(value));
update!(replace(expected, value): u64, reg64, "atom.global.cas.b64 {}, [{}], {}, {};",
    |old| if old == expected { value } else { old });
