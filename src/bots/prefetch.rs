//! Asking the processor to fetch a bot before it is stepped. In a large crowd, most of a step is otherwise spent
//! waiting for memory.
//!
//! Each stage reads only what the one before has fetched, so they are called a few bots apart.

use super::bot::Bot;

const CACHE_LINE: usize = 64;

impl Bot {
    #[inline]
    pub fn prefetch_body(&self) {
        prefetch(&self.coasting_ticks);
        prefetch(&self.body.velocity.z);
    }

    #[inline]
    pub fn prefetch_fields(&self) {
        if self.coasting_ticks == 0 {
            prefetch(self);
        }
    }

    #[inline]
    pub fn prefetch_plan(&self) {
        if self.coasting_ticks == 0
            && let Some(plan) = self.active_journey().and_then(|journey| journey.plan())
        {
            prefetch(plan);
            prefetch(&*self.physics);
        }
    }

    #[inline]
    pub fn prefetch_stages(&self) {
        if self.coasting_ticks == 0
            && let Some((route, done)) = self.route()
        {
            route.stages.iter().skip(done).take(2).for_each(prefetch);
        }
    }
}

#[inline(always)]
fn prefetch<T>(value: &T) {
    for offset in (0..size_of::<T>()).step_by(CACHE_LINE) {
        let _address = std::ptr::from_ref(value).cast::<i8>().wrapping_add(offset);
        // SAFETY: every x86-64 processor has SSE, and a prefetch has no effect but on the cache.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            std::arch::x86_64::_mm_prefetch(_address, std::arch::x86_64::_MM_HINT_T0);
        }
    }
}
