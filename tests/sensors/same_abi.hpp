#pragma once

#include <cstddef>
#include <type_traits>

namespace wattline::test {

template <typename Type>
inline constexpr std::size_t size_of = sizeof(Type);

/// Whether two parameters are passed alike, and what they point to has one size. A type that our side leaves
/// opaque matches any.
template <typename Ours, typename Theirs>
constexpr bool alike() {
  if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>) {
    return alike<std::remove_pointer_t<Ours>, std::remove_pointer_t<Theirs>>();
  } else if constexpr (requires {
                         requires !std::is_void_v<Ours>;
                         sizeof(Ours);
                       }) {
    return !std::is_pointer_v<Ours> && !std::is_pointer_v<Theirs> && size_of<Ours> == size_of<Theirs>;
  } else {
    return true;
  }
}

template <typename Ours, typename Theirs>
inline constexpr bool same_call = false;

template <typename OurResult, typename... Ours, typename TheirResult, typename... Theirs>
inline constexpr bool same_call<OurResult(Ours...), TheirResult(Theirs...)> =
    alike<OurResult, TheirResult>() && (alike<Ours, Theirs>() && ...);

static_assert(same_call<int(unsigned*), unsigned(int*)> && !same_call<int(unsigned*), int(long long*)>);

}  // namespace wattline::test
