#include <glib-object.h>

#include <string>

// GLib allows a type's name once in a process, and the program that loads the plugin may hold
// another copy of cugrab. The linker therefore sends the plugin's registrations through this
// function, which gives the library's types other names.
namespace cugrab::plugin {

GType register_with_glib(GType parent, const char* name, guint class_size,
                         GClassInitFunc init_class, guint instance_size, GInstanceInitFunc init,
                         GTypeFlags flags) __asm__("__real_g_type_register_static_simple");
// NOLINTNEXTLINE(misc-use-internal-linkage): the linker needs it.
GType register_own_type(GType parent, const char* name, guint class_size, GClassInitFunc init_class,
                        guint instance_size, GInstanceInitFunc init,
                        GTypeFlags flags) __asm__("__wrap_g_type_register_static_simple");

GType register_own_type(GType parent, const char* name, guint class_size, GClassInitFunc init_class,
                        guint instance_size, GInstanceInitFunc init, GTypeFlags flags) {
  const std::string own = (g_str_has_prefix(name, "Gst") != FALSE ? "" : "Gst") + std::string(name);
  return register_with_glib(parent, own.c_str(), class_size, init_class, instance_size, init,
                            flags);
}

}  // namespace cugrab::plugin
