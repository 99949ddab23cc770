//! The time and memory of each command.

use std::process::Stdio;
use std::time::Instant;

use super::{HUNT_S, Workload, inputs};

pub fn measure(Workload { folder, factor }: &Workload) {
    let time = |what: &str, args: &str| {
        let (mut command, start) = (folder.command("time"), Instant::now());
        command.args(["--quiet", "--format=%M", "--output=peak"]).arg(crate::program()).args(args.split(' '));
        let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status().expect("GNU time");
        let ms = start.elapsed().as_millis();
        assert!(matches!(status.code(), Some(0 | 1)), "{args}: {status}");
        println!("CLI, {what}: {ms} ms, {} MB", folder.line_of("peak").parse::<u64>().unwrap() / 1000);
    };
    time("printing the report", "show report.json");
    for extension in ["json", "md", "csv", "zip"] {
        time(&format!("that, and writing .{extension}"), &format!("show report.json -o out.{extension}"));
    }
    time("importing the model", "import model.onnx");
    for (what, suite) in inputs::runs(*factor) {
        folder.write("run.toml", suite);
        time(&format!("running {what}"), "run run.toml -o out.json");
    }
    let seconds = (HUNT_S * factor).to_string();
    let hunt = folder.command(crate::program()).args(["hunt", "--seconds", &seconds]).output().unwrap();
    println!("CLI, hunting: {}", String::from_utf8_lossy(&hunt.stdout).lines().next().unwrap());
}
