/* SPDX-License-Identifier: MIT */
/*
 * The peer's EGL is built for no window system. This library stands before it, gives a program a
 * pbuffer in place of its X11 window, and has the model count each frame.
 */

#include <EGL/egl.h>
#include <GLES3/gl3.h>
#include <X11/Xlib.h>

#include "tests/bench/frames/end_frame.h"

#define PEERS(name) ((__typeof__(&(name)))dlsym(dlopen("libEGL.so.1.0.0", RTLD_LAZY), #name))
#define GL(name)    ((__typeof__(&(name)))PEERS(eglGetProcAddress)(#name))

#define MOST_ATTRIBUTES 128

static Display *server;

EGLDisplay
eglGetDisplay(EGLNativeDisplayType native)
{
   server = (Display *)native;
   return PEERS(eglGetDisplay)(EGL_DEFAULT_DISPLAY);
}

/* Later pairs take the place of earlier ones. */
EGLBoolean
eglChooseConfig(EGLDisplay display, const EGLint *given, EGLConfig *configs, EGLint room,
                EGLint *count)
{
   EGLint wanted[MOST_ATTRIBUTES + 3], *next = wanted;
   for (; *given != EGL_NONE && next < wanted + MOST_ATTRIBUTES; given += 2) {
      *next++ = given[0];
      *next++ = given[1];
   }
   *next++ = EGL_SURFACE_TYPE;
   *next++ = EGL_PBUFFER_BIT;
   *next = EGL_NONE;
   return PEERS(eglChooseConfig)(display, wanted, configs, room, count);
}

EGLBoolean
eglGetConfigAttrib(EGLDisplay display, EGLConfig config, EGLint name, EGLint *value)
{
   if (name != EGL_NATIVE_VISUAL_ID)
      return PEERS(eglGetConfigAttrib)(display, config, name, value);

   *value = (EGLint)XVisualIDFromVisual(DefaultVisual(server, DefaultScreen(server)));
   return EGL_TRUE;
}

EGLSurface
eglCreateWindowSurface(EGLDisplay display, EGLConfig config, EGLNativeWindowType window,
                       const EGLint *given)
{
   XWindowAttributes attributes;
   XGetWindowAttributes(server, (Window)window, &attributes);
   const EGLint size[] = {EGL_WIDTH, attributes.width, EGL_HEIGHT, attributes.height, EGL_NONE};
   return PEERS(eglCreatePbufferSurface)(display, config, size);
}

static void
finish(void *unused)
{
   GL(glFinish)();
}

/* Mesa drops a window's depth and stencil when it swaps. */
EGLBoolean
eglSwapBuffers(EGLDisplay display, EGLSurface surface)
{
   GLint bound;
   GL(glGetIntegerv)(GL_DRAW_FRAMEBUFFER_BINDING, &bound);
   GL(glBindFramebuffer)(GL_DRAW_FRAMEBUFFER, 0);
   GL(glInvalidateFramebuffer)(GL_DRAW_FRAMEBUFFER, 2, (GLenum[]){GL_DEPTH, GL_STENCIL});
   GL(glBindFramebuffer)(GL_DRAW_FRAMEBUFFER, bound);
   GL(glFlush)();
   end_frame(finish, NULL);
   return EGL_TRUE;
}
