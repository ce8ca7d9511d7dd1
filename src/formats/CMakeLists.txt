wattline_component(formats USES model LINKS external::zlib external::zstd)
