// RUN: --split-input-file --verify-diagnostics

// expected-error @below {{expected a type or a quoted string}}
module attributes {my.table = #dlti.dl_entry<1, 2>} {}

// -----

// expected-error @below {{expected a #dlti.dl_entry}}
module attributes {my.table = #dlti.map<#dlti.map<>>} {}

// -----

// expected-error @below {{repeated DLTI key: i32}}
module attributes {my.table = #dlti.map<i32 = 1, i32 = 2>} {}

// -----

// expected-error @below {{empty string as DLTI key}}
module attributes {my.table = #dlti.dl_spec<"" = 1>} {}

// -----

// expected-error @below {{type as DLTI key is not allowed}}
module attributes {my.table = #dlti.target_device_spec<i32 = 1>} {}

// -----

// expected-error @below {{entries}}
module attributes {my.table = #dlti.target_system_spec<>} {}

// -----

// expected-error @below {{key "CPU" is not a DLTI device spec}}
module attributes {my.table = #dlti.target_system_spec<"CPU" = #dlti.map<>>} {}

// -----

// expected-error @below {{'dlti.spec' not supported by dialect}}
module attributes {dlti.spec = #dlti.dl_spec<>} {}

// -----

// expected-error @below {{'dlti.map' is expected to be a #dlti.map attribute}}
module attributes {dlti.map = #dlti.dl_spec<>} {}

// -----

// expected-error @below {{either 'big' or 'little'}}
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "middle">} {}

// -----

// expected-error @below {{"dlti.endian" is unknown}}
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endian" = "big">} {}

// -----

// expected-error @below {{index has to be a width}}
module attributes {dlti.dl_spec = #dlti.dl_spec<index = "wide">} {}

// -----

// expected-error @below {{one or two alignments}}
module attributes {dlti.dl_spec = #dlti.dl_spec<i8 = dense<8> : vector<3xi64>>} {}

// -----

// expected-error @below {{prefers an alignment below}}
module attributes {dlti.dl_spec = #dlti.dl_spec<f32 = dense<[32, 16]> : vector<2xi64>>} {}

// -----

// expected-error @below {{built-in type that takes none}}
module attributes {dlti.dl_spec = #dlti.dl_spec<tensor<f32> = 1>} {}

// -----

module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "big">} {
// expected-error @below {{does not combine with layouts of enclosing ops}}
  module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "little">} {}
}
