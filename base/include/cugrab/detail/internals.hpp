#pragma once

#include <utility>

namespace cugrab::detail {

/// Gives cugrab's own code the private parts of the public classes, which name it as a friend.
/// Like all of the namespace `detail`, it may change in any release.
struct Internals {
  /// Calls a private constructor.
  template <class Class, class... Arguments>
  static Class make(Arguments&&... arguments) {
    return Class(std::forward<Arguments>(arguments)...);
  }

  template <class Object>
  static decltype(auto) backend(Object&& object) {
    return std::forward<Object>(object).backend();
  }

  template <class Object>
  static decltype(auto) buffer(Object&& object) {
    return std::forward<Object>(object).buffer();
  }

  template <class Object>
  static decltype(auto) entries(Object&& object) {
    return std::forward<Object>(object).entries();
  }

  template <class Object>
  static decltype(auto) graph(Object&& object) {
    return std::forward<Object>(object).graph();
  }

  template <class Object>
  static decltype(auto) launcher(Object&& object) {
    return std::forward<Object>(object).launcher();
  }

  template <class Object>
  static decltype(auto) layout(Object&& object) {
    return std::forward<Object>(object).layout();
  }

  template <class Object>
  static decltype(auto) loan(Object&& object) {
    return std::forward<Object>(object).loan();
  }

  template <class Object>
  static decltype(auto) stage(Object&& object) {
    return std::forward<Object>(object).stage();
  }

  template <class Object>
  static decltype(auto) state(Object&& object) {
    return std::forward<Object>(object).state();
  }

  template <class Object, class Spec>
  static decltype(auto) totals_for(Object& object, const Spec& input) {
    return object.totals_for(input);
  }
};

}  // namespace cugrab::detail
