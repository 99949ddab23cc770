//! An engine's worker: loads tasks, and times calls.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::hint::black_box;
use std::rc::Rc;

use js_sys::Math::random;
use tensormark_protocol::{Batch, FirstCall, Loaded, Part, Request, Task};
use wasm_bindgen::JsValue;

use crate::allocator::ShufflingAllocator;
use crate::clock::{now_ns, tick_ns};
use crate::layout::{heap_clutter, lower_on_stack};
use crate::port::{self, reply};
use crate::versions::version_count;
use crate::{Adapter, Kernel, PartCall};

/// `allocator` must be the module's global allocator.
pub fn serve<A: Adapter + 'static>(allocator: &'static ShufflingAllocator) {
    allocator.seed((random() * f64::from(u32::MAX)) as u32);
    let kernels = LoadedKernels::<A> { slots: RefCell::default(), allocator };
    let info = crate::module_info(A::ENGINE.name(), &A::crates());
    port::serve(&info, async move |request| kernels.handle(request).await);
}

struct LoadedKernels<A: Adapter> {
    slots: RefCell<BTreeMap<u32, Rc<Slot<A::Kernel>>>>,
    allocator: &'static ShufflingAllocator,
}

struct Slot<K: Kernel> {
    kernel: K,
    task: Task,
    /// What batches take turns among, the case's own inputs first.
    versions: OnceCell<Vec<K::Inputs>>,
    turn: Cell<usize>,
    handicap: f64,
    _clutter: Vec<Vec<u8>>,
}

impl<A: Adapter> LoadedKernels<A> {
    async fn handle(&self, request: Request) -> JsValue {
        match request {
            Request::Tick => reply(Ok(tick_ns())),
            Request::Load { slot, task } => reply(self.load(slot, *task).await),
            Request::Vary { slot } => reply(Self::vary(&self.slot(slot)).await),
            Request::Answer { slot } => reply(self.slot(slot).answer().await),
            Request::AnswerUnless { slot, digest } => {
                let output = self.slot(slot).answer().await.map(|call| call.output);
                reply(output.map(|output| (output.digest() != digest).then_some(output)))
            }
            Request::Peak { slot } => {
                let (output, peak) = self.allocator.peak_of(self.slot(slot).kernel.call()).await;
                reply(output.map(|_| peak))
            }
            Request::Time(batch) => {
                reply(lower_on_stack(batch.stack_words, self.slot(batch.slot).time(batch)).await)
            }
        }
    }

    async fn load(&self, slot: u32, task: Task) -> Result<Loaded, String> {
        self.slots.borrow_mut().remove(&slot);
        let _clutter = heap_clutter();
        let (kernel, loaded) = A::load(&task).await?;
        let handicap = task.contender.handicap_percent / 100.0;
        self.slots.borrow_mut().insert(
            slot,
            Rc::new(Slot { kernel, task, versions: OnceCell::new(), turn: Cell::new(0), handicap, _clutter }),
        );
        Ok(loaded)
    }

    async fn vary(slot: &Slot<A::Kernel>) -> Result<(), String> {
        let (mut task, mut versions) = (slot.task.clone(), vec![slot.kernel.inputs().clone()]);
        for _ in 1..version_count(&task.case) {
            task.seed = task.seed.wrapping_add(1);
            versions.push(A::vary(&slot.kernel, &task).await?);
        }
        slot.versions.get_or_init(|| versions);
        Ok(())
    }

    fn slot(&self, slot: u32) -> Rc<Slot<A::Kernel>> {
        self.slots.borrow().get(&slot).expect("a slot is loaded before it is used").clone()
    }
}

impl<K: Kernel> Slot<K> {
    async fn answer(&self) -> Result<FirstCall, String> {
        let start = now_ns();
        let output = self.kernel.call().await?;
        Ok(FirstCall { ns: now_ns() - start, output: self.kernel.read(output)? })
    }

    /// Each output is freed before the next call, on every engine, and that is part of the time.
    async fn repeat(&self, calls: u32, part: Option<&PartCall<'_>>) -> Result<(), String> {
        let versions = self.versions.get().map_or(std::slice::from_ref(self.kernel.inputs()), Vec::as_slice);
        let mut turn = self.turn.get();
        for _ in 0..calls {
            if let Some(part) = part {
                part()?;
            } else {
                black_box(self.kernel.call_with(black_box(&versions[turn])).await?);
                turn = if turn + 1 < versions.len() { turn + 1 } else { 0 };
            }
        }
        self.turn.set(turn);
        Ok(())
    }

    async fn time(&self, batch: Batch) -> Result<f64, String> {
        let part: Option<PartCall> = match batch.part {
            Part::Whole => None,
            Part::Casts => Some(Box::new(|| self.kernel.casts())),
            Part::Operation => Some(self.kernel.without_casts()?),
        };
        self.repeat(batch.lead_in, part.as_ref()).await?;
        let start = now_ns();
        self.repeat(batch.calls, part.as_ref()).await?;
        let mut elapsed = now_ns() - start;
        if self.handicap > 0.0 {
            // A wait always ends on a tick, so aim a random part of one short.
            let target = elapsed * (1.0 + self.handicap) - random() * batch.tick_ns;
            while elapsed < target {
                elapsed = now_ns() - start;
            }
        }
        Ok(elapsed)
    }
}

/// The whole of an engine's binary: its allocator, and a `main` that serves this adapter.
#[macro_export]
macro_rules! engine_worker {
    ($adapter:ty) => {
        #[global_allocator]
        static ALLOCATOR: $crate::allocator::ShufflingAllocator =
            $crate::allocator::ShufflingAllocator::new($crate::port::report_exhaustion);

        fn main() {
            $crate::engine::serve::<$adapter>(&ALLOCATOR);
        }
    };
}
