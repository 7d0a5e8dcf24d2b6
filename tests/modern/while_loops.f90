! A DO WHILE that counts is a DO loop.
! RUN: %verdicts
! RUN: %compare
program main
  implicit none
  integer :: a(0:300), i, n, pass
  a = 1
  do pass = 1, 3
    n = 100*pass - 110
    i = 1
    ! CHECK-DAG: :[[@LINE+1]]: parallelized
    do while (i <= n)
      a(i) = a(i) + i
      i = i + 1
    end do
    print *, i
    i = 0
    ! CHECK-DAG: :[[@LINE+1]]: parallelized
    do while (n > i)
      i = i + 3
      a(i) = 2*a(i)
    end do
    print *, i
    i = n
    ! CHECK-DAG: :[[@LINE+1]]: parallelized
    do
      if (i < 4) exit
      a(i) = a(i) - 1
      i = i - 2
    end do
    print *, i
    i = 1
    ! CHECK-DAG: :[[@LINE+1]]: sequential
    do while (i < n)
      a(i) = i
      n = n - 1
      i = i + 1
    end do
    print *, i, n
    i = 1
    ! CHECK-DAG: :[[@LINE+1]]: sequential
    do while (i < n)
      a(i) = a(i) + 1
      if (mod(a(i), 3) == 0) cycle
      i = i + 1
    end do
    i = 1
    ! CHECK-DAG: :[[@LINE+1]]: sequential
    do while (i < n)
      a(i) = a(i) + 5
      call skip(i)
      i = i + 1
    end do
    print *, i
    i = 1
    ! CHECK-DAG: :[[@LINE+1]]: sequential
    do while (i < n)
      a(i) = a(i) + 7
      call shrink()
      i = i + 1
    end do
    print *, i, n, a
  end do
contains
  subroutine skip(k)
    integer :: k
    k = k + 1
  end subroutine

  subroutine shrink()
    n = n - 1
  end subroutine
end program
