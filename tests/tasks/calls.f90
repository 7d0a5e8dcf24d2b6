! Calls that run at the same time, and calls that must not.
! RUN: %verdicts
! RUN: %compare
! RUN: %compare -O0 -fcheck=bounds
subroutine march(n, x)
  real(8) :: x(n)
  do i = 2, n
    x(i) = x(i)/2 + sqrt(abs(x(i - 1)))
  end do
end subroutine

subroutine blend(n, x, y)
  real(8) :: x(n), y(n)
  do i = 2, n
    x(i) = x(i - 1)/4 + y(i)
  end do
end subroutine

subroutine diamond(n, a, b, c, d)
  real(8) :: a(n), b(n), c(n), d(n)
  call march(n, a)
  ! CHECK: :[[@LINE+6]]: scheduled: the statements from here to line [[@LINE+7]] run
  ! CHECK-NEXT: 1. call of 'blend' at line [[@LINE+5]]: starts at once
  ! CHECK-NEXT: 2. call of 'blend' at line [[@LINE+5]]: starts at once
  ! CHECK-NEXT: static schedule: of two threads, one runs 1 and the other 2
  ! CHECK: test: 'b' and 'c' do not overlap
  ! CHECK-NOT: scheduled
  call blend(n, b, a)
  call blend(n, c, a)
  d = b + c
end subroutine

subroutine branches(n, a, b, c, d, e)
  real(8) :: a(n), b(n), c(n), d(n), e(n)
  ! CHECK: :[[@LINE+10]]: scheduled
  ! CHECK-NEXT: 1. call of 'march' at line {{.*}}: starts at once
  ! CHECK-NEXT: 2. branch at line {{.*}}: starts after 1 ('a')
  ! CHECK-NEXT: 3. call of 'march' at line {{.*}}: starts if 2 holds
  ! CHECK-NEXT: 4. call of 'march' at line {{.*}}: starts if 2 fails
  ! CHECK-NEXT: 5. call of 'march' at line {{.*}}: starts if 2 fails
  ! CHECK-NEXT: 6. call of 'march' at line {{.*}}: starts after 3 ('b') or once 2 fails
  ! CHECK-NEXT: 7. call of 'march' at line {{.*}}: starts after 5 ('d') or once 2 holds
  ! CHECK-NEXT: 8. call of 'march' at line {{.*}}: starts at once
  ! CHECK-NEXT: dynamic schedule, centralized
  call march(n, a)
  if (mod(int(a(n)*1000), 2) == 0) then
    call march(n, b)
  else
    call march(n, c)
    call march(n, d)
  end if
  call march(n, b)
  call march(n, d)
  call march(n, e)
end subroutine

subroutine in_a_row(n, a, b)
  real(8) :: a(n), b(n)
  ! CHECK-NOT: scheduled
  call march(n, a)
  call blend(n, b, a)
  call march(n, a)
  call march(n - 1, a(2))
end subroutine

subroutine pieces(n, k, w)
  real(8) :: w(*)
  ! CHECK: :[[@LINE+4]]: scheduled
  ! CHECK-NEXT: 1. {{.*}} starts at once
  ! CHECK-NEXT: 2. {{.*}} starts at once
  ! CHECK-NEXT: 3. {{.*}} starts after 1 ('w', if they meet in it), and after 2 ('w', if
  call march(n, w)
  call march(n, w(n + 1))
  call march(n, w(k))
end subroutine

subroutine smooth(n, x)
  real(8) :: x(n), work(5000)
  common /space/ work
  do i = 1, n
    work(i) = x(i)/3
  end do
  do i = 2, n
    x(i) = x(i - 1)/2 + work(i)
  end do
end subroutine

subroutine shared_work(n, a, b)
  real(8) :: a(n), b(n)
  ! CHECK: :[[@LINE+3]]: scheduled
  ! CHECK: 2. {{.*}} starts at once
  ! CHECK: 'work' is private
  call smooth(n, a)
  call smooth(n, b)
end subroutine

subroutine scalars(n, a, b, s, last)
  real(8) :: a(n), b(n), s, t, u
  ! CHECK: :[[@LINE+6]]: scheduled
  ! CHECK-NEXT: 1. loop at line {{.*}}: starts at once
  ! CHECK-NEXT: 2. block at line {{.*}}: starts after 1 ('t')
  ! CHECK-NEXT: 3. block at line {{.*}}: starts at once
  ! CHECK-NEXT: 4. loop at line {{.*}}: starts after 3 ('t')
  t = 1
  do i = 1, n
    t = t/2 + a(i)
  end do
  u = t
  s = u
  t = 2
  do i = 1, n
    t = t/3 + b(i)
  end do
  s = s + t
  last = i
end subroutine

subroutine counted(n, x)
  real(8) :: x(n)
  integer, save :: calls = 0
  calls = calls + 1
  call march(n, x)
  x(1) = calls
end subroutine

subroutine draw(n, x)
  real(8) :: x(n), r
  do i = 2, n
    call random_number(r)
    x(i) = x(i - 1)/2 + r
  end do
end subroutine

subroutine state(n, a, b, c, d)
  real(8) :: a(n), b(n), c(n), d(n)
  ! CHECK: :[[@LINE+5]]: scheduled
  ! CHECK-NEXT: 1. {{.*}} starts at once
  ! CHECK-NEXT: 2. {{.*}} starts at once
  ! CHECK-NEXT: 3. {{.*}} starts after 1 ('calls')
  ! CHECK-NEXT: 4. {{.*}} starts after 2 (random numbers)
  call counted(n, a)
  call draw(n, c)
  call counted(n, b)
  call draw(n, d)
end subroutine

program main
  real(8) :: a(5000), b(5000), c(5000), d(5000), s
  integer :: sizes(4) = [1, 2, 70, 1500]
  integer, allocatable :: seed(:)
  call random_seed(size=k)
  allocate (seed(k), source=7)
  call random_seed(put=seed)
  a = [(i/7d0, i = 1, 5000)]
  b = a/3
  c = a/5
  d = a/9
  do k = 1, 12
    n = sizes(mod(k, 4) + 1)
    call diamond(n, a, b, c, d)
    call show
    call diamond(n, a, b, b, d)
    call show
    call branches(n, a, b, c, d, d(2001))
    call show
    call in_a_row(n, a, b)
    call show
    call pieces(n, (k - 1)*n/5 + 1, c)
    call show
    call shared_work(n, a, b)
    call show
    call scalars(n, a, b, s, last)
    print *, s, last
    call state(n, a, b, c, d)
    call show
  end do
contains
  subroutine show
    character(200) :: line
    write (line, *) sum(a), sum(b), sum(c), sum(d)
    print '(a)', trim(line)
    call flush
  end subroutine
end program
