//! The CPU time of the worst inputs that we know, and of large ordinary ones, on a 2 MiB stack.

mod worst_inputs;

use std::error::Error;

use cpu_time::ProcessTime;
use symbolon_rdf::{Digest, Limits, Reader, Syntax};
use symbolon_shacl::Shapes;
use worst_inputs::{PREFIXES, Work};

const STACK_BYTES: usize = 2 << 20;

impl Work {
    fn run(&self, limits: &Limits) -> Result<&'static str, Box<dyn Error>> {
        let reader = Reader::data(limits);
        let turtle = |text| reader.graph(format!("{PREFIXES}{text}").as_bytes(), Syntax::Turtle);
        Ok(match self {
            Self::Validate { shapes, data } => {
                let shapes = Shapes::compile(&turtle(shapes)?, limits)?;
                let conforms = shapes.validate(&turtle(data)?, limits)?.conforms();
                if conforms { "conforms" } else { "does not conform" }
            }
            Self::Hash(graph) => Digest::of_graph(&turtle(graph)?, limits).map(|_| "hashed")?,
            Self::ReadJsonLd(json) => {
                reader.graph(json.as_bytes(), Syntax::JsonLd).map(|_| "read")?
            }
        })
    }
}

fn measure(filter: &str) {
    println!(
        "{:<38}{:>8}{:>8}  Outcome, and the local one if it differs",
        "CPU ms", "peer", "local"
    );
    for (name, work) in worst_inputs::all().filter(|(name, _)| name.contains(filter)) {
        let [(peer_ms, peer), (local_ms, local)] =
            [Limits::peer(), Limits::local()].map(|limits| {
                let start = ProcessTime::now();
                let outcome =
                    work.run(&limits).map_or_else(|error| error.to_string(), str::to_owned);
                (start.elapsed().as_millis(), outcome)
            });
        let outcome = if peer == local { peer } else { format!("{peer}; {local}") };
        println!("{name:<38}{peer_ms:>8}{local_ms:>8}  {outcome}");
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let filter = std::env::args().skip(1).find(|word| !word.starts_with("--")).unwrap_or_default();
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    thread.spawn(move || measure(&filter))?.join().map_err(|_| "a case panicked".into())
}
