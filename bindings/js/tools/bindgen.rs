//! `bindgen WASM FOLDER` writes the module and its JavaScript glue.

use std::error::Error;
use std::fs;
use std::path::Path;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [wasm, folder] = &arguments[..] else { return Err("usage: bindgen WASM FOLDER".into()) };
    let folder = Path::new(folder);
    let mut bindgen = Bindgen::new();
    bindgen.input_path(wasm).out_name("glue").no_modules(true)?.typescript(true);
    bindgen.omit_default_module_path(true).generate(folder)?;

    // The script holds one instance. As the body of a function it can make another after a trap.
    let (script, types) = (folder.join("glue.js"), folder.join("glue.d.ts"));
    let body = fs::read_to_string(&script)?;
    fs::write(script, format!("export function glue() {{\n{body}\nreturn wasm_bindgen;\n}}\n"))?;
    let declarations = fs::read_to_string(&types)?;
    let exports = "export type { wasm_bindgen as Exports };
export function glue(): typeof wasm_bindgen & {
    initSync(options: { module: WebAssembly.Module }): unknown;
};";
    Ok(fs::write(types, format!("{declarations}\n{exports}\n"))?)
}
