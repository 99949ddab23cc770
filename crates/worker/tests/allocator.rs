//! The shuffling allocator, used as a value.

use std::alloc::{GlobalAlloc, Layout};
use std::collections::HashSet;

use futures_executor::block_on;
use tensormark_worker::allocator::ShufflingAllocator;

fn allocator() -> ShufflingAllocator {
    ShufflingAllocator::new(|bytes| panic!("no room for {bytes} bytes"))
}

#[test]
fn large_blocks_move_and_keep_their_alignment() {
    let allocator = allocator();
    for align in [1, 4, 16, 64, 1024] {
        let layout = Layout::from_size_align(8192, align).unwrap();
        let place = |_| unsafe {
            let pointer = allocator.alloc_zeroed(layout);
            assert!(std::slice::from_raw_parts(pointer, layout.size()).iter().all(|&byte| byte == 0));
            pointer.write_bytes(0xff, layout.size());
            allocator.dealloc(pointer, layout);
            pointer.addr() % 4096
        };
        let places: HashSet<usize> = (0..200).map(place).collect();
        assert!(places.iter().all(|place| place % align.max(8) == 0));
        assert!(places.len() >= (4096 / align).min(100) * 3 / 4, "{align}: {}", places.len());
    }
}

#[test]
fn resizing_keeps_the_contents_and_the_peak_counts_what_was_asked_for() {
    let allocator = allocator();
    let layout = |size| Layout::from_size_align(size, 4).unwrap();
    let ((), peak) = block_on(allocator.peak_of(async {
        unsafe {
            let (mut pointer, mut size) = (allocator.alloc(layout(64)), 64);
            pointer.write_bytes(7, 64);
            for next in [100, 5_000, 4_000_000, 6_000, 80] {
                (pointer, size) = (allocator.realloc(pointer, layout(size), next), next);
                assert_eq!(std::slice::from_raw_parts(pointer, 64), [7; 64]);
            }
            allocator.dealloc(pointer, layout(size));
        }
    }));
    assert_eq!(peak, 4_000_000);
}
