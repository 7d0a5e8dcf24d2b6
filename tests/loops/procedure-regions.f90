! READ, WRITE, IN and OUT regions of procedures.
! RUN: quern explain --format=json %s | tr -d '"\n' | tr -s ' ' | sed 's/{ \(name\|file\):/\n&/g' > %t
! RUN: FileCheck %s < %t
program regions
  real(8) :: a(100), w(0:100), g(10, 10), pair(2)
  integer :: key(100)
  read *, n, a, w(0), key
  do step = 1, 3
    call smooth(a, w(1), n)
  end do
  call border(g, 10, n)
  call scatter(a, key, n)
  call remember(a)
  call hidden(a, n)
  call keep
  call alias(pair, pair)
  print *, a, g
end

! CHECK-LABEL: name: smooth, complete: true
! CHECK: name: a,
! CHECK-SAME: read: { elements: [n] -> { [i1] : 0 <= i1 < n }, exact: true }
! CHECK-SAME: write: { elements: [n] -> { [i1] : 0 < i1 < n }, exact: false }
! CHECK-SAME: in: { elements: [n] -> { [i1] : 0 <= i1 < n }, exact: true }
! CHECK-SAME: out: { elements: [n] -> { [i1] : 0 < i1 < n }, exact: false }
! Work space is neither IN nor OUT.
! CHECK-NEXT: name: w, {{.*}} write: { elements: [n] -> { [i1] : 0 <= i1 < n }, exact: true } }
subroutine smooth(a, w, n)
  real(8) :: a(n), w(n)
  call copy(w, a, n)
  do i = 2, n
    if (w(i - 1) > 0) a(i) = 0
  end do
end

! CHECK-LABEL: name: copy, complete: true
! CHECK: name: to, strides: [ 8 ], write: {{.*}} out: { elements: [n] -> { [i1] : 0 <= i1 < n }
subroutine copy(to, from, n)
  real(8) :: to(n), from(n)
  do i = 1, n
    to(i) = from(i)
  end do
end

! CHECK-LABEL: name: border, complete: true
! CHECK: name: g, strides: [ 8, 8*ld ]
! CHECK-SAME: in: { elements: [n] -> { [i1 = 0, i2] : (1 + i2) mod 2 = 0 and 0 <= i2 < n }, exact: true }
subroutine border(g, ld, n)
  real(8) :: g(ld, *)
  do j = 1, n, 2
    g(1, j) = 0
  end do
  do j = 1, n
    g(2, j) = g(1, j)
  end do
end

! CHECK-LABEL: name: scatter, complete: true
! CHECK: name: a, strides: [ 8 ], write: { elements: [n] -> { [i1] : n > 0 }, exact: false }
subroutine scatter(a, key, n)
  real(8) :: a(*)
  integer :: key(n)
  do i = 1, n
    a(key(i)) = 0
  end do
end

! CHECK-LABEL: name: remember, complete: true
! CHECK: name: work, {{.*}} write: { elements: { [i1] : 0 <= i1 <= 1 }, exact: true } }
! CHECK-NEXT: name: last, {{.*}} in: {{.*}} out:
subroutine remember(a)
  real(8) :: a(2)
  real(8), save :: work(2), last = 0
  work = a
  a(1) = work(2) + last
  last = a(1)
end

! CHECK-LABEL: name: hidden, complete: false
! CHECK-NEXT: name: a, {{.*}} write: { elements: { [i1] }, exact: false }
subroutine hidden(a, n)
  real(8) :: a(n)
  call elsewhere(a)
end

! CHECK-LABEL: name: keep, complete: true
subroutine keep
  common /c/ used(9), unused(9)
  call set
  print *, used
end

! CHECK-LABEL: name: set, complete: true
! CHECK-NEXT: name: used, {{.*}} out:
! CHECK-NEXT: name: unused, {{.*}} write: { elements: { [i1] : 0 <= i1 <= 8 }, exact: true } }
subroutine set
  common /c/ used(9), unused(9)
  used = 1
  unused = 2
end

subroutine alias(one, other)
  real(8) :: one(2), other(2)
  call clear(one)
  print *, other
end

! It is read under another name.
! CHECK-LABEL: name: clear, complete: true
! CHECK-NEXT: name: v, {{.*}} out:
subroutine clear(v)
  real(8) :: v(2)
  v = 0
end
