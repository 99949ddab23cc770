//! The workers' global allocator.
//!
//! Where a buffer lies relative to the others can change a kernel's time by a quarter, and fresh
//! workers would repeat the same layout. So each large allocation gets a new random offset.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicU32};

/// Allocations from this size up are shuffled, by at most this much: one page of the machine.
const SPAN: usize = 4096;
/// What wasm32's allocator guarantees, so a library sees the alignments that it sees anywhere.
const NATURAL_ALIGN: usize = 8;

pub struct ShufflingAllocator {
    random: AtomicU32,
    counting: AtomicBool,
    held: AtomicIsize,
    peak: AtomicIsize,
    on_exhaustion: fn(usize),
}

impl ShufflingAllocator {
    /// `on_exhaustion` gets the size of an allocation that failed.
    pub const fn new(on_exhaustion: fn(usize)) -> Self {
        Self {
            random: AtomicU32::new(1),
            counting: AtomicBool::new(false),
            held: AtomicIsize::new(0),
            peak: AtomicIsize::new(0),
            on_exhaustion,
        }
    }

    pub fn seed(&self, seed: u32) {
        self.random.store(seed, Relaxed);
    }

    /// The result of `work`, and the most bytes that it held at once beyond those held before it.
    pub async fn peak_of<T>(&self, work: impl Future<Output = T>) -> (T, u64) {
        self.held.store(0, Relaxed);
        self.peak.store(0, Relaxed);
        self.counting.store(true, Relaxed);
        let result = work.await;
        self.counting.store(false, Relaxed);
        (result, self.peak.load(Relaxed) as u64)
    }

    /// Notes that a block of `old` bytes now has `new`, if `pointer` says that it worked.
    #[inline]
    fn resized(&self, pointer: *mut u8, old: usize, new: usize) -> *mut u8 {
        if pointer.is_null() {
            (self.on_exhaustion)(new);
        } else if self.counting.load(Relaxed) {
            let change = new as isize - old as isize;
            self.peak.fetch_max(self.held.fetch_add(change, Relaxed) + change, Relaxed);
        }
        pointer
    }

    /// From `step` to `SPAN`, in steps.
    fn random_offset(&self, step: usize) -> usize {
        let state = self.random.load(Relaxed).wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        self.random.store(state, Relaxed);
        // Only the high bits of this generator are good.
        let choices = (SPAN / step) as u64;
        (((u64::from(state) * choices) >> 32) as usize + 1) * step
    }

    #[inline]
    unsafe fn place(&self, layout: Layout, allocate: impl Fn(Layout) -> *mut u8) -> *mut u8 {
        let Some(padded) = padded(layout) else {
            return self.resized(allocate(layout), 0, layout.size());
        };
        let mut pointer = allocate(padded);
        if !pointer.is_null() {
            let offset = self.random_offset(padded.align());
            // SAFETY: the block has `SPAN` spare bytes, and the offset leaves room for its record.
            unsafe {
                pointer = pointer.add(offset);
                offset_record(pointer).write(offset);
            }
        }
        self.resized(pointer, 0, layout.size())
    }
}

/// The block behind a shuffled allocation, or `None` if this one is not shuffled.
#[inline]
fn padded(layout: Layout) -> Option<Layout> {
    if layout.size() < SPAN || layout.align() >= SPAN {
        return None;
    }
    Layout::from_size_align(layout.size() + SPAN, layout.align().max(NATURAL_ALIGN)).ok()
}

/// Each shuffled allocation keeps its offset in the word before it.
fn offset_record(pointer: *mut u8) -> *mut usize {
    pointer.cast::<usize>().wrapping_sub(1)
}

// SAFETY: every block comes from `System`, and goes back to it with the same address and layout,
// since `padded` depends only on the caller's layout. Offsets are multiples of the alignment.
unsafe impl GlobalAlloc for ShufflingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { self.place(layout, |layout| System.alloc(layout)) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        unsafe { self.place(layout, |layout| System.alloc_zeroed(layout)) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        self.resized(pointer, layout.size(), 0);
        match padded(layout) {
            Some(padded) => unsafe { System.dealloc(pointer.sub(offset_record(pointer).read()), padded) },
            None => unsafe { System.dealloc(pointer, layout) },
        }
    }

    /// Grows in place wherever the plain allocator would.
    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        unsafe {
            let wanted = Layout::from_size_align_unchecked(size, layout.align());
            match (padded(layout), padded(wanted)) {
                (None, None) => self.resized(System.realloc(pointer, layout, size), layout.size(), size),
                (Some(old), Some(new)) => {
                    let offset = offset_record(pointer).read();
                    let block = System.realloc(pointer.sub(offset), old, new.size());
                    self.resized(if block.is_null() { block } else { block.add(offset) }, layout.size(), size)
                }
                _ => {
                    let moved = self.alloc(wanted);
                    if !moved.is_null() {
                        moved.copy_from_nonoverlapping(pointer, layout.size().min(size));
                        self.dealloc(pointer, layout);
                    }
                    moved
                }
            }
        }
    }
}
