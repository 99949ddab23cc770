//! The time and memory of each command.

use std::process::Stdio;
use std::time::Instant;

use super::{HUNT_S, Workload, inputs};

pub fn measure(Workload { folder, factor }: &Workload) {
    let time = |what: &str, args: &str| {
        let (mut command, start) = (folder.command(crate::program()), Instant::now());
        command.args(args.split(' ')).stdout(Stdio::null()).stderr(Stdio::null());
        let megabytes = peak_megabytes(command.spawn().unwrap());
        println!("CLI, {what}: {:.0} ms, {megabytes:.0} MB", start.elapsed().as_secs_f64() * 1e3);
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

/// Of its largest process, once it has ended with a result.
fn peak_megabytes(child: std::process::Child) -> f64 {
    // SAFETY: all zeros is a valid rusage, and both pointers outlive the call.
    let (status, usage) = unsafe {
        let (mut status, mut usage) = (0, std::mem::zeroed::<libc::rusage>());
        libc::wait4(child.id().cast_signed(), &mut status, 0, &mut usage);
        (status, usage)
    };
    assert!(libc::WIFEXITED(status) && libc::WEXITSTATUS(status) <= 1, "it ended with {status:#x}");
    usage.ru_maxrss as f64 / if cfg!(target_os = "macos") { 1e6 } else { 1e3 }
}
