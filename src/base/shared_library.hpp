#pragma once

#include <initializer_list>
#include <string>

namespace wattline {

/// A library that is loaded at run time. It is never unloaded: a thread may be stuck inside it.
class SharedLibrary {
 public:
  explicit SharedLibrary(const char* name);

  explicit operator bool() const { return handle_ != nullptr; }
  /// Why it did not load, in the loader's words.
  const std::string& error() const { return error_; }

  /// Points `function` at the first of these symbols that exists, or at nothing.
  template <typename Function>
  bool bind(Function*& function, std::initializer_list<const char*> names) const {
    function = reinterpret_cast<Function*>(find(names));
    return function != nullptr;
  }

 private:
  void* find(std::initializer_list<const char*> names) const;

  void* handle_;
  std::string error_;
};

}  // namespace wattline
