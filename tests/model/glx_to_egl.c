/* SPDX-License-Identifier: MIT */
/* Preloaded into piglit, which looks desktop OpenGL up through GLX even on an EGL platform. The
 * system's GLX cannot reach the Mesa that ci/peers builds.
 */

#include <dlfcn.h>

__attribute__((visibility("default"))) void *glXGetProcAddressARB(const char *name);

void *
glXGetProcAddressARB(const char *name)
{
   void *(*look_up)(const char *) = dlsym(dlopen("libEGL.so.1", RTLD_LAZY), "eglGetProcAddress");
   return look_up(name);
}
