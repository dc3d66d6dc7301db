//! Tells the tests whether there is outside data, so that those which need it are reported as ignored without.

fn main() {
    println!("cargo::rustc-check-cfg=cfg(test_data)");
    println!("cargo::rerun-if-env-changed=THRONG_TEST_DATA");
    if std::env::var_os("THRONG_TEST_DATA").is_some_and(|folder| !folder.is_empty()) {
        println!("cargo::rustc-cfg=test_data");
    }
}
