! Temporaries of chains that are hard to contract, or that must not be.
! RUN: %verdicts
! RUN: %compare
! RUN: %compare -O0 -fcheck=bounds
include "Inputs/arrays.f90"

subroutine shapes(n, m, u)
  real(8) :: u(n, m), f(-3:n + 5, -2:m), g(2, n, m), h(n*m), e(2*m)
  real(8), allocatable :: w(:, :)
  complex(8) :: z(m)
  allocate (w(n, 0:m))
  ! CHECK: :[[@LINE+2]]: chained
  ! CHECK: 'f' is contracted
  do j = m, 1, -1
    do i = n, 2, -2
      f(i, j) = u(i, j)/2
    end do
  end do
  do j = m, 3, -1
    do i = n, 2, -2
      u(i, j) = f(i, j - 2) + f(i, j)/2
    end do
  end do
  call show(u, n*m)
  do j = 1, m
    g(1, :, j) = u(:, j)/2
    g(2, :, j) = u(:, j)/3
  end do
  w(:, 1:) = g(1, :, :) + g(2, :, :)
  u(:, 2:m - 1) = w(:, 3:m)/2 + g(2, :, 1:m - 2)
  call show(u, n*m)
  call smooth(n, m, h, u)
  call smooth(n, m, u, h)
  call show(u, n*m)
  do j = 1, m
    e(j) = u(1, j)
    e(j + m) = u(n, j)
    z(j) = cmplx(u(1, j), j, 8)
  end do
  do j = 2, m
    u(1, j) = e(j - 1)/2 + e(j + m)/3 + real(z(j)/z(j - 1))/9
  end do
  call show(u, n*m)
end

subroutine smooth(n, m, to, from)
  real(8) :: to(n, m), from(n, m)
  do j = 1, m
    do i = 1, n
      to(i, j) = (from(i, max(j - 1, 1)) + from(i, min(j + 1, m)))/2
    end do
  end do
end

! Rows are left over from an earlier call, are used after the chain, or are in COMMON.
subroutine kept(m, u, first)
  real(8) :: u(m), saved(300), later(m), left, shared, right, rim(0:m + 1)
  logical :: first
  common /block/ left(2), shared(300), right(2)
  save saved
  do j = 1, m
    if (first .or. u(j) > 0.5) saved(j) = u(j)
    later(j) = u(j)/2
    shared(j) = u(j)/3
    rim(j) = u(j)/4
  end do
  rim(0) = rim(m)
  rim(m + 1) = rim(1)
  do j = 2, m
    u(j) = (saved(j - 1) + later(j - 1) + shared(j - 1) + rim(j + 1) + rim(j - 2))/3
  end do
  print *, later(m/2 + 1), left, right
end

! The two loops are of different lengths, and the second may be empty.
subroutine uneven(m, first, last, u)
  real(8) :: u(m), f(m)
  integer :: first, last
  do j = 1, m
    f(j) = u(j)/2
  end do
  do j = first, last
    u(j) = f(j - 1) + f(j + 1)
  end do
end

! The chain goes on far past the end of its temporary.
subroutine short(m, n, u)
  real(8) :: u(n, 2), f, after
  common /beside/ f(20), after(400)
  call fill(after, 400)
  print *, m
  ! CHECK: :[[@LINE+2]]: chained
  ! CHECK: 'f' is contracted
  do j = 1, m
    f(j) = u(j, 1)/2
  end do
  do j = 2, m
    u(j, 1) = f(j - 1) + f(j)
  end do
  do j = 1, n
    u(j, 2) = u(j, 2) + u(j, 1)
  end do
  call show(after, 400)
end

program windows
  real(8) :: u(2000)
  do m = 2, 200, 33
    call fill(u, 2000)
    call shapes(1 + mod(m, 10), m, u)
    call kept(m, u, .true.)
    call show(u, m)
    call kept(m, u, .false.)
    do k = 0, 4
      call show(u, m)
      call uneven(m, 2 + k*m/6, m - 1 - k*m/7, u)
    end do
    call short(min(m, 20), 2*m, u)
    call show(u, 2000)
  end do
end
