//! Times engines in turn, so that a change in the machine's load falls on all alike.

use std::error::Error;
use std::fmt::Display;
use std::hint::black_box;

use cpu_time::ProcessTime;

pub type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// The CPU seconds that a batch of runs should take, and that each engine is given in all.
const BATCH: f64 = 0.002;
const ALLOWANCE: f64 = 0.7;
const FEWEST_BATCHES: u32 = 3;

pub struct Engine<'a> {
    name: &'static str,
    answer: String,
    run: Box<dyn Fn() + 'a>,
    best: f64,
    spent: f64,
    batches: u32,
}

impl<'a> Engine<'a> {
    /// Runs the work once, to warm it up and to learn its answer.
    pub fn new<T: Display>(
        name: &'static str,
        work: impl Fn() -> Outcome<T> + 'a,
    ) -> Outcome<Self> {
        let start = ProcessTime::now();
        let answer = work()?.to_string();
        let best = start.elapsed().as_secs_f64();
        let run = Box::new(move || drop(black_box(work())));
        Ok(Self { name, answer, run, best, spent: 0.0, batches: 0 })
    }

    fn run_batch(&mut self) {
        let runs = (BATCH / self.best).clamp(1.0, 1e6).floor();
        let start = ProcessTime::now();
        (0..runs as u32).for_each(|_| (self.run)());
        let seconds = start.elapsed().as_secs_f64();
        self.best = self.best.min(seconds / runs);
        self.spent += seconds;
        self.batches += 1;
    }
}

/// Prints a line for each engine: its name, the CPU seconds of a run at best, and its answer.
pub fn race(engines: &mut [Engine<'_>]) -> Outcome {
    while let Some(engine) = engines
        .iter_mut()
        .filter(|engine| engine.spent < ALLOWANCE || engine.batches < FEWEST_BATCHES)
        .min_by(|a, b| a.spent.total_cmp(&b.spent))
    {
        engine.run_batch();
    }
    for Engine { name, best, answer, .. } in engines {
        println!("{name}\t{best}\t{answer}");
    }
    Ok(())
}
