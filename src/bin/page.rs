fn main() {
    tensormark::browser::remote::serve_job();
}
