//! Compiles Lua, so that a script does the same on every run and every system. mlua's own build has no such option.

fn main() {
    println!("cargo:rerun-if-changed=build");
    // With no name of its own, the shared library would be looked for where it was when the game was linked.
    match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("linux") => println!("cargo:rustc-link-arg-cdylib=-Wl,-soname,libwaypost.so"),
        Ok("macos") => println!("cargo:rustc-link-arg-cdylib=-Wl,-install_name,@rpath/libwaypost.dylib"),
        _ => {}
    }
    #[cfg(feature = "lua")]
    build_lua();
}

#[cfg(feature = "lua")]
fn build_lua() {
    use std::env;

    let target = env::var("TARGET").unwrap_or_default();
    let include = if target.contains("msvc") {
        "/Ibuild /FIrepeatable.h /FIutf8_paths.h"
    } else {
        "-include build/repeatable.h -include build/utf8_paths.h"
    };
    // SAFETY: a build script has one thread.
    unsafe { env::set_var("CFLAGS", format!("{} {include}", env::var("CFLAGS").unwrap_or_default())) };
    let lua = lua_src::Build::new().build(lua_src::Lua54);

    println!("cargo:rustc-link-search=native={}", lua.lib_dir().display());
    // Whole, because it is mlua that needs the symbols, and mlua is linked after this crate.
    for library in lua.libs() {
        println!("cargo:rustc-link-lib=static:+whole-archive={library}");
    }
    // A native module finds Lua's functions in the program.
    if target.contains("linux") {
        println!("cargo:rustc-link-arg-bins=-Wl,--export-dynamic-symbol=lua*");
    }
}
